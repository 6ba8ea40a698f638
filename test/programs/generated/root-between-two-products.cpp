// Found as a mismatch under: hedron c++ --llvm 19 -O3 -march=native -ffp-contract=fast -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest3720(long n, long m, long p, float (*B)[1], float (*Z))
{
    float state = 1;
    for (long i = 0; i < n; i++) {
        state = (0.625f * state) + (B[i][0] * sqrtf((float)m));
    }
    Z[0] = state;
}

DRIVER static void enter_nest3720(const long *values, void *const *pointers)
{
    float (*B)[1] = (float (*)[1])pointers[0];
    float (*Z) = (float (*))pointers[1];
    nest3720(values[0], values[1], values[2], B, Z);
}

DRIVER int main(void)
{
    run_calls(enter_nest3720,
        "nest3720 n=2 m=-1 p=1 guard_after signed; values 2 -1 1 2 2 1 1 1; buffer f4 f4 8 signed after 622; pointer 0 0; buffer f4 f4 4 signed after 234; pointer 1 0|"
        "nest3720 n=2 m=3 p=1 guard_before signed; values 2 3 1 2 2 1 1 1; buffer f4 f4 8 signed before 379; pointer 0 0; buffer f4 f4 4 signed before 389; pointer 1 0|"
        "nest3720 n=2 m=2 p=2 guard_after positive; values 2 2 2 2 2 1 1 1; buffer f4 f4 8 positive after 421; pointer 0 0; buffer f4 f4 4 positive after 687; pointer 1 0."
    );
    return 0;
}
