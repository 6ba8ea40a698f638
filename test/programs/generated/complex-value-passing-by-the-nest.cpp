// Found as a mismatch under: hedron c++ --llvm 19 -O3 -march=znver3 -ffp-contract=fast -hedron-strict -polly-process-unprofitable
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest3727(int n, int m, int p, Grid<complex_double *, int> &__restrict A, complex_double (*__restrict W)[65], complex_double *results, const struct sizes_int *sizes)
{
    complex_double held = 1;
    for (int kk = 0; kk < sizes->n; kk += 12) {
        for (int ii = 0; ii < sizes->n; ii += 7) {
            for (int k = kk; k < kk + 12 && k < sizes->n; k++) {
                for (int i = ii; i < ii + 7 && i < sizes->n; i++) {
                    held = A(i, k);
                    for (int j = 0; j < sizes->n; j++) {
                        if (std::real((held + A(k, j))) < std::real(A(i, j))) {
                            A(i, j) = ((held + A(k, j)) - (held * A(k, j))) + (A(k, j) * A(k, j));
                        }
                    }
                }
            }
        }
    }
    for (int ii = 0; ii < sizes->n; ii += 12) {
        for (int jj = 0; jj < sizes->n; jj += 7) {
            for (int i = ii; i < ii + 12 && i < sizes->n; i++) {
                for (int j = jj; j < jj + 7 && j < sizes->n; j++) {
                    W[i][j] = A(i, j) * 0.7;
                }
            }
        }
    }
    results[0] = held;
}

DRIVER static void enter_nest3727(const long *values, void *const *pointers)
{
    Grid<complex_double *, int> A = {(complex_double *)pointers[0], {(int)values[5], 0}};
    complex_double (*W)[65] = (complex_double (*)[65])pointers[1];
    nest3727(values[0], values[1], values[2], A, W, (complex_double *)pointers[2], (struct sizes_int *)pointers[3]);
}

DRIVER int main(void)
{
    run_calls(enter_nest3727,
        "nest3727 n=4 m=7 p=0 guard_after signed; values 4 7 0 16 4 4 199 4 65; buffer f8 f8 256 signed after 833; pointer 0 0; buffer f8 f8 3184 signed after 962; unused 1 64 976 1040 3; pointer 1 0; buffer f8 f8 16 whole after 295; pointer 2 0; buffer i4 i4 12 whole after 769; set 3 0 4 4; unused 3 4 4 0 1; unused 3 8 4 0 1; pointer 3 0|"
        "nest3727 n=5 m=5 p=3 guard_before signed; values 5 5 3 25 5 5 265 5 65; buffer f8 f8 400 signed before 827; pointer 0 0; buffer f8 f8 4240 signed before 2; unused 1 80 960 1040 4; pointer 1 0; buffer f8 f8 16 whole before 842; pointer 2 0; buffer i4 i4 12 whole before 874; set 3 0 4 5; unused 3 4 4 0 1; unused 3 8 4 0 1; pointer 3 0|"
        "nest3727 n=65 m=7 p=8 guard_after signed; values 65 7 8 4225 65 65 4225 65 65; buffer f8 f8 67600 signed after 689; pointer 0 0; buffer f8 f8 67600 signed after 176; pointer 1 0; buffer f8 f8 16 whole after 890; pointer 2 0; buffer i4 i4 12 whole after 527; set 3 0 4 65; unused 3 4 4 0 1; unused 3 8 4 0 1; pointer 3 0."
    );
    return 0;
}
