/* On AArch64, LLVM vectorizes these sums in their order, and rounds the products of the vector body. */
#include <stdio.h>
#define KERNEL __attribute__((noinline))

KERNEL void along_rows(int n, const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++) { // always in vectors
    double sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * x[k];
    y[i] = sum;
  }
}

KERNEL void product(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) // in vectors at a stride of 1
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) c[i * m + j] += a[i * n + k] * b[k * m + j];
}

static double a[41 * 41], results[3][41 * 41];

__attribute__((optnone, noinline)) int main(void) {
  for (int i = 0; i < 41 * 41; i++) a[i] = 1.0 / (i % 97 + 1) - 0.1;
  along_rows(41, a, a + 5, results[0]);
  product(41, 1, a, a + 5, results[1]);
  product(41, 3, a, a + 5, results[2]);
  for (int i = 0; i < 41; i++) printf("%a %a %a\n", results[0][i], results[1][i], results[2][i]);
}
