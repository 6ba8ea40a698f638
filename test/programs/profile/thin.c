// A product with only two columns.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void multiply(int m, int n, int p, const double *a, const double *b, double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++) c[i * n + j] += a[i * p + k] * b[k * n + j];
}

int main(void) {
  volatile int m = 400, n = 2, p = 3000;
  double *a = malloc(8 * m * p), *b = malloc(8 * p * n), *c = calloc(m * n, 8);
  for (int i = 0; i < m * p; i++) a[i] = 1.0 / (1 + i % 7), b[i % (p * n)] = 1.0 / (1 + i % 5);
  for (int round = 0; round < 100; round++) multiply(m, n, p, a, b, c);
  printf("%a %a\n", c[0], c[m * n - 1]);
}
