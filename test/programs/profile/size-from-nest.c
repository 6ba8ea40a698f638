// The second nest, which is left alone, has a size that the first computes.
#include <stdio.h>
static int a[600 * 600];
static double b[600 * 600], c[600 * 600];

__attribute__((noinline)) void f(int n, const int *restrict a, const double *restrict b, double *restrict c) {
  int m = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) m += a[i * n + j];
  putchar('.');
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) c[i * n + j] += b[i * n + j];
}

int main(void) {
  for (int i = 0; i < 500; i++) a[i] = 1;
  for (int round = 0; round < 400; round++) f(600, a, b, c);
  printf("%g\n", c[5]);
}
