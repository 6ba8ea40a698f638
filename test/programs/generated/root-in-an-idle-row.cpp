// Found as a new flag under: hedron c++ --llvm 19 -O3 -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -hedron-force-version=small
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest2207(int n, int m, int p, NestedVectors<double> &__restrict A, NestedVectors<double> &__restrict B, double *__restrict T)
{
    for (int i = 0; i < n; i++) {
        __builtin_assume(i < n);
        double T[6] = {0};
        for (int j = 0; j < m; j++) {
            __builtin_assume(j < m);
            store_double(&T[j], 0.0);
            for (int k = 0; k < p; k++) {
                __builtin_assume(k < p);
                store_double(&T[j], T[j] + (B[k][j] * sqrt((double)(n - i))));
            }
        }
        store_double(&A[0][i], T[0]);
    }
}

DRIVER static void enter_nest2207(const long *values, void *const *pointers)
{
    NestedVectors<double> A = vectors_at<double>(pointers[0], values[4], values[5]);
    NestedVectors<double> B = vectors_at<double>(pointers[1], values[7], values[8]);
    double *T = (double *)pointers[2];
    nest2207(values[0], values[1], values[2], A, B, T);
}

DRIVER int main(void)
{
    run_calls(enter_nest2207,
        "nest2207 n=6 m=6 p=24 overlapping whole; values 6 6 24 6 1 6 144 24 6 6 6; buffer f8 f8 48 whole after 462; buffer i8 i8 8 whole after 20; rows 1 0 0 0 1 48 8 ascending; pointer 1 0; buffer f8 f8 1152 whole after 403; buffer i8 i8 192 whole after 886; rows 3 0 2 0 24 48 8 ascending; pointer 3 0; buffer f8 f8 48 whole after 189; pointer 4 0."
    );
    return 0;
}
