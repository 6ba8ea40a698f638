// Found as a new flag under: hedron c++ --llvm 19 -O3 -O2 -march=native -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -hedron-force-version=skinny
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest7759(int n, int m, int p, NestedVectors<complex_float> &__restrict A, Grid<Vector<complex_float>, int> &__restrict B, NestedVectors<complex_float> &__restrict C, const struct sizes_int *sizes)
{
    auto for_range = [](int i, int end, auto body) { for (; i < end; i++) body(i); };
    complex_float sum = 1;
    for_range(0, sizes->n, [&](int i) {
        for_range(i + 1, sizes->n, [&](int j) {
            sum = 0.6f;
            if (i < p) {
                complex_float *walker0 = &A[i][i];
                for (int k = i; k < sizes->p; k++, walker0++) {
                    sum = sum + ((*walker0) * B(k, j));
                }
            }
            C[j][i] = sum + (C[j][i] * std::conj((float)(n - i)));
        });
    });
}

DRIVER static void enter_nest7759(const long *values, void *const *pointers)
{
    NestedVectors<complex_float> A = vectors_at<complex_float>(pointers[0], values[4], values[5]);
    Grid<Vector<complex_float>, int> B = {vector_at<complex_float>(pointers[1], values[6]), {(int)values[8], 0}};
    NestedVectors<complex_float> C = vectors_at<complex_float>(pointers[2], values[10], values[11]);
    nest7759(values[0], values[1], values[2], A, B, C, (struct sizes_int *)pointers[3]);
}

DRIVER int main(void)
{
    run_calls(enter_nest7759,
        "nest7759 n=31 m=33 p=47 guard_after huge; values 31 33 47 1410 30 47 1457 47 31 961 31 31; buffer f4 f4 11280 huge after 122; buffer i8 i8 240 whole after 69; rows 1 0 0 0 30 376 8 ascending; pointer 1 0; buffer f4 f4 11656 huge after 839; pointer 2 0; buffer f4 f4 7688 huge after 926; unused 3 240 8 248 31; buffer i8 i8 248 whole after 209; rows 4 0 3 0 31 248 8 ascending; pointer 4 0; buffer i4 i4 12 whole after 221; set 5 0 4 31; unused 5 4 4 0 1; set 5 8 4 47; pointer 5 0."
    );
    return 0;
}
