/* One nest for each kind of vector code, at sizes that leave partial tiles. With -DPRODUCT_ONLY it needs no headers. */
#define KERNEL __attribute__((noinline))

KERNEL void product(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++) // product
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[i * m + j] += a[i * p + k] * b[k * m + j];
}

#ifndef PRODUCT_ONLY
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

KERNEL void filter_rows(int n, int m, float *a) {
  for (int i = 0; i < n; i++) // recurrence
    for (int j = 1; j < m; j++) a[i * m + j] /= (2 + a[i * m + j - 1] * a[i * m + j - 1]);
}

KERNEL void smooth(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) { // stencil
    for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) * 0.33;
    for (int i = 1; i < n - 1; i++) a[i] = (b[i - 1] + b[i] + b[i + 1]) * 0.33;
  }
}

__attribute__((optnone, noinline)) static double *filled(int count) {
  double *cells = malloc(count * sizeof *cells);
  for (int i = 0; i < count; i++) cells[i] = (i * 37 % 101 - 50) / 7.0;
  return cells;
}

__attribute__((optnone, noinline)) static void show(void *cells, int bytes) {
  unsigned long hash = 0;
  for (int i = 0; i < bytes; i++) hash = hash * 1099511628211 + ((unsigned char *)cells)[i];
  printf("%lx\n", hash);
  free(cells);
}

__attribute__((optnone, noinline)) static void run(int n, int m, int p) {
  double *a = filled(n * p), *b = filled(p * m), *c = filled(n * m), *other = filled(n * p);
  product(n, m, p, c, a, b);
  float *rows = malloc(p * m * sizeof *rows);
  for (int i = 0; i < p * m; i++) rows[i] = b[i];
  filter_rows(p, m, rows);
  smooth(m, n * p, a, other);
  show(c, 8 * n * m), show(rows, 4 * p * m), show(a, 8 * n * p), show(other, 8 * n * p), free(b);
}

__attribute__((optnone, noinline)) int main(void) {
  run(67, 53, 301);
  run(3, 70, 2);
  /* Threads that already run have to take the new mode. */
  fesetround(FE_UPWARD);
  run(101, 75, 83);
}
#endif
