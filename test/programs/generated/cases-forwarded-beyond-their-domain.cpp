// Found as a mismatch under: hedron c++ --llvm 19 -O3 -hedron-strict -polly-process-unprofitable
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest8703(long n, long m, long p, float (*A), float (*B))
{
    for (long i = 1; i < p; i++) {
        for (long j = i; j < i + 6; j++) {
            for (long k = 1; k < 5; k++) {
                if (k + 2 != i) {
                    B[j - 1] = B[j - 1] + sqrtf(fabsf(A[k]));
                }
            }
        }
    }
}

DRIVER static void enter_nest8703(const long *values, void *const *pointers)
{
    float (*A) = (float (*))pointers[0];
    float (*B) = (float (*))pointers[1];
    nest8703(values[0], values[1], values[2], A, B);
}

DRIVER int main(void)
{
    run_calls(enter_nest8703,
        "nest8703 n=-1 m=1 p=8 guard_after zeros; values -1 1 8 5 5 12 12; buffer f4 f4 20 zeros after 613; pointer 0 0; buffer f4 f4 48 zeros after 493; pointer 1 0."
    );
    return 0;
}
