// Found as a new flag under: hedron cc --llvm 19 -O3 -march=native -mllvm -disable-lsr -mllvm -enable-misched=false -mllvm -disable-post-ra -hedron-strict -polly-process-unprofitable
#include "fuzz-runtime.h"

__attribute__((noinline))
void nest6069(int n, int m, int p, struct pair_double *A, double (*B)[1024])
{
    for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < m - 1; j++) {
            B[i][j] = (A[i * m + j].second + A[(i + 1) * m + j - 1].second) * sqrt((double)(n - i - 1));
        }
    }
    for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < m - 1; j++) {
            A[i * m + j].second = B[i][j];
        }
    }
}

DRIVER static void enter_nest6069(const long *values, void *const *pointers)
{
    struct pair_double *A = (struct pair_double *)pointers[0];
    double (*B)[1024] = (double (*)[1024])pointers[1];
    nest6069(values[0], values[1], values[2], A, B);
}

DRIVER int main(void)
{
    run_calls(enter_nest6069,
        "nest6069 n=31 m=23 p=48 short_rows signed; values 31 23 48 712 31 23 29718 30 1024; buffer f8 f8 11392 signed after 547; pointer 0 0; buffer f8 f8 237744 signed after 135; unused 1 176 8016 8192 29; pointer 1 0|"
        "nest6069 n=320 m=1025 p=8 guard_after signed; values 320 1025 8 327999 320 1025 326656 319 1024; buffer f8 f8 5247984 signed after 104; pointer 0 0; buffer f8 f8 2613248 signed after 721; pointer 1 0."
    );
    return 0;
}
