// Found as a new flag under: hedron cc --llvm 22 -O3 -O2 -march=native -ffp-contract=fast -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable -polly-tile-sizes=5,3 -polly-default-tile-size=7
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest9973(int n, int m, int p, double *B, double *C, double *results)
{
    double carried = 1;
    double j_value = 1;
    for (int i = 2; i < 5; i++) {
        for (int j = 1; j < n - 1; j++) {
            j_value = min_double(0.125, C[1 * (n + 3) + j - 1]);
            j_value = j_value + (0.125 * C[1 * (n + 3) + j]);
            j_value = j_value + (0.125 * (max_double(C[m * (n + 3) + i], j_value) / (1 + max_double(C[(i + 1) * (n + 3) + j], carried) * max_double(C[(i + 1) * (n + 3) + j], carried))));
            carried = carried - (0.125 * (carried - (C[(i + 1) * (n + 3) + j + i] * C[(j + 1) * (n + 3) + i])));
            if (j < i) {
                B[i * n + j] = B[i * n + j] + (j_value / (double)(j - i));
            }
        }
    }
    results[0] = carried;
    results[1] = j_value;
}

DRIVER static void enter_nest9973(const long *values, void *const *pointers)
{
    double *B = (double *)pointers[0];
    double *C = (double *)pointers[1];
    nest9973(values[0], values[1], values[2], B, C, (double *)pointers[2]);
}

DRIVER int main(void)
{
    run_calls(enter_nest9973,
        "nest9973 n=15 m=0 p=1 guard_after signed; values 15 0 1 64 5 15 270 15 18; buffer f8 f8 512 signed after 369; unused 0 32 88 120 4; pointer 0 0; buffer f8 f8 2160 signed after 740; pointer 1 0; buffer f8 f8 16 whole after 489; pointer 2 0."
    );
    return 0;
}
