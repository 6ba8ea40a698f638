// Found as a failed compile under: hedron c++ --llvm 19 -O3 -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -polly-parallel -hedron-caches=4096,16384,65536
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest2206(long n, long m, long p, complex_double (*A)[1])
{
    complex_double state = 1;
    for (long i = 0; i < n; i++) {
        state = ((state + A[i][0]) - (state * state)) + (state * state);
    }
}

DRIVER static void enter_nest2206(const long *values, void *const *pointers)
{
    complex_double (*A)[1] = (complex_double (*)[1])pointers[0];
    nest2206(values[0], values[1], values[2], A);
}

DRIVER int main(void)
{
    run_calls(enter_nest2206,
        "nest2206 n=1 m=0 p=2 guard_after whole; values 1 0 2 1 1 1; buffer f8 f8 16 whole after 78; pointer 0 0."
    );
    return 0;
}
