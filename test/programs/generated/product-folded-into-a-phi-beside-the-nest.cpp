// Found as a mismatch under: hedron c++ --llvm 19 -O3 -march=native -ffp-contract=fast -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest6729(int n, int m, int p, int A_length1, int B_length1, Grid<Vector<complex_double>, int> &A, Grid<Vector<complex_double>, int> &B, complex_double *W)
{
    complex_double state = 1;
    for (int j = 0; j < m; j++) {
        state = ((0.3333333333333333 * state) * 0.875) + A(j, 0);
        B(j, 0) = state;
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < m; j++) {
            W[j * n + i] = B(j, i);
        }
    }
}

DRIVER static void enter_nest6729(const long *values, void *const *pointers)
{
    Grid<Vector<complex_double>, int> A = {vector_at<complex_double>(pointers[0], values[5]), {(int)values[7], 0}};
    Grid<Vector<complex_double>, int> B = {vector_at<complex_double>(pointers[1], values[8]), {(int)values[10], 0}};
    complex_double *W = (complex_double *)pointers[2];
    nest6729(values[0], values[1], values[2], values[3], values[4], A, B, W);
}

DRIVER int main(void)
{
    run_calls(enter_nest6729,
        "nest6729 n=48 m=8 p=7 reused signed; values 48 8 7 1 3 8 8 1 24 8 3 339 8 48; buffer f8 f8 128 signed after 613; pointer 0 0; buffer f8 f8 384 signed after 827; pointer 1 0; buffer f8 f8 5424 signed after 746; unused 2 48 720 768 7; pointer 2 0|"
        "nest6729 n=23 m=193 p=64 reused huge; values 23 193 64 2 4 385 193 2 771 193 4 4419 193 23; buffer f8 f8 6160 huge after 403; unused 0 16 16 32 192; pointer 0 0; buffer f8 f8 12336 huge after 931; unused 1 48 16 64 192; pointer 1 0; buffer f8 f8 70704 huge after 128; unused 2 48 320 368 192; pointer 2 0|"
        "nest6729 n=23 m=23 p=23 short_rows signed; values 23 23 23 1 1 23 23 1 25 23 1 509 23 23; buffer f8 f8 368 signed after 151; pointer 0 0; buffer f8 f8 400 signed after 330; pointer 1 0; buffer f8 f8 8144 signed after 992; unused 2 48 320 368 22; pointer 2 0|"
        "nest6729 n=7 m=1025 p=7 guard_before signed; values 7 1025 7 1 3 1025 1025 1 3075 1025 3 7171 1025 7; buffer f8 f8 16400 signed before 557; pointer 0 0; buffer f8 f8 49200 signed before 431; pointer 1 0; buffer f8 f8 114736 signed before 33; unused 2 48 64 112 1024; pointer 2 0."
    );
    return 0;
}
