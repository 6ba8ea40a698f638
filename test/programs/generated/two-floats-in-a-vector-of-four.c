// Found as a new flag under: hedron cc --llvm 19 -O3 -march=native -fno-math-errno -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -polly-parallel -hedron-caches=4096,16384,65536
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest3476(long n, long m, long p, float (*A)[3], float (*Y))
{
    float state = 1;
    for (long j = 0; j < 3; j++) {
        state = 0.9f;
        for (long i = 0; i < n; i++) {
            state = (state + A[i][j]) - (state * 0.3333333333333333f);
        }
        Y[j] = state;
    }
}

DRIVER static void enter_nest3476(const long *values, void *const *pointers)
{
    float (*A)[3] = (float (*)[3])pointers[0];
    float (*Y) = (float (*))pointers[1];
    nest3476(values[0], values[1], values[2], A, Y);
}

DRIVER int main(void)
{
    run_calls(enter_nest3476,
        "nest3476 n=256 m=1 p=1 guard_after positive; values 256 1 1 768 256 3 3 3; buffer f4 f4 3072 positive after 169; pointer 0 0; buffer f4 f4 12 positive after 641; pointer 1 0."
    );
    return 0;
}
