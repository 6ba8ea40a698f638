// Found as a new flag under: hedron c++ --llvm 19 -O3 -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -polly-parallel -hedron-caches=4096,16384,65536
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest2207(long n, long m, long p, NestedVectors<double> &__restrict A, double *__restrict T)
{
    for (long i = 0; i < n; i++) {
        double T[3] = {0};
        for (long j = 0; j < m; j++) {
            T[j] = 0.0;
            for (long k = 0; k < p; k++) {
                T[j] = T[j] + (A[k][i] * sqrt((double)(n - i)));
            }
        }
        A[0][i] = T[0];
    }
}

DRIVER static void enter_nest2207(const long *values, void *const *pointers)
{
    NestedVectors<double> A = vectors_at<double>(pointers[0], values[4], values[5]);
    double *T = (double *)pointers[1];
    nest2207(values[0], values[1], values[2], A, T);
}

DRIVER int main(void)
{
    run_calls(enter_nest2207,
        "nest2207 n=6 m=3 p=1 overlapping whole; values 6 3 1 6 1 6 3 3; buffer f8 f8 48 whole after 462; buffer i8 i8 8 whole after 20; rows 1 0 0 0 1 48 8 ascending; pointer 1 0; buffer f8 f8 24 whole after 403; pointer 2 0."
    );
    return 0;
}
