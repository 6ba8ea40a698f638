// Found as a failed compile under: hedron c++ --llvm 19 -O3 -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -polly-parallel -hedron-caches=4096,16384,65536
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest2255(long n, long m, long p, Grid<complex_double *, long> &__restrict A, Vector<complex_double> &__restrict B, complex_double **__restrict C, complex_double *__restrict T)
{
    auto for_range = [](long i, long end, auto body) { for (; i < end; i++) body(i); };
    for_range(0, n, [&](long i) {
        complex_double T[1] = {0};
        for_range(0, m, [&](long j) {
            T[j] = 0.0;
            T[j] = (A(0, i) * B[0 * n + j]) * (double)0;
        });
        C[0][i] = T[0];
    });
}

DRIVER static void enter_nest2255(const long *values, void *const *pointers)
{
    Grid<complex_double *, long> A = {(complex_double *)pointers[0], {(long)values[5], 0}};
    Vector<complex_double> B = vector_at<complex_double>(pointers[1], values[6]);
    complex_double **C = (complex_double **)pointers[2];
    complex_double *T = (complex_double *)pointers[3];
    nest2255(values[0], values[1], values[2], A, B, C, T);
}

DRIVER int main(void)
{
    run_calls(enter_nest2255,
        "nest2255 n=2 m=0 p=1 guard_after whole; values 2 0 1 0 0 2 0 0 2 2 1 2 1 1; buffer f8 f8 0 whole after 8; pointer 0 0; buffer f8 f8 0 whole after 759; pointer 1 0; buffer f8 f8 32 whole after 899; buffer i8 i8 8 whole after 234; rows 3 0 2 0 1 32 8 ascending; pointer 3 0; buffer f8 f8 16 whole after 450; pointer 4 0."
    );
    return 0;
}
