// LLVM makes these multiply-adds constant only after Hedron's pass, and then rounds them otherwise than the machine.
#include <stdio.h>

enum { N = 200 };
int counts[N][N], totals[N][N];
double cells[N][N], sums[N];

__attribute__((noinline)) void unrolled(int n) {
  for (int j = 0; j < n; j++) // unrolled
    for (int i = 0; i < n; i++)
      for (int q = 0; q < 40; q++) totals[i][j] += counts[q][i] * (int)(q * 0.7 + 0.3);
}

// The linker learns that the factors are constants.
__attribute__((noinline)) void scaled(int n, double s, double t) {
  for (int j = 0; j < n; j++) // arguments
    for (int i = 0; i < n; i++) sums[j] += cells[i][j] * (s * t + cells[i][j]);
}

int main(int argc, char **argv) {
  for (int i = 0; i < N * N; i++) ((volatile int *)counts)[i] = 1, ((volatile double *)cells)[i] = -0.03;
  unrolled(N - 1 + argc);
  scaled(N - 1 + argc, 0.1, 0.3);
  printf("%d %a\n", totals[1][argc], sums[argc]);
}
