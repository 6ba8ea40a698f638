/* Nests whose rounding -ffast-math leaves free, on values that no order sums exactly. */
#include <stdio.h>

#define KERNEL __attribute__((noinline))

KERNEL void divide(int n, float *q, const float *a, const float *b) {
  for (int i = 0; i < n; i++) // threaded
    q[i] = a[i] / b[i];
}

KERNEL float sum_of_ratios(int n, const float *a, const float *b) {
  float sum = 0;
  for (int i = 0; i < n; i++) // threaded
    sum += a[i] / b[i];
  return sum;
}

KERNEL float quadratic_form(int n, const float *a, const float *x) {
  float sum = 0;
  for (int i = 0; i < n; i++) // threaded
    for (int j = 0; j < n; j++) sum += x[i] * a[i * n + j] * x[j];
  return sum;
}

enum { side = 1201, cells = side * side };
static float q[cells], a[cells], b[cells];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < cells; i++) a[i] = 0.1f * (i % 97) - 4, b[i] = 3 + i % 89;
  divide(cells, q, a, b);
  unsigned long hash = 0;
  int wrong = 0;
  for (int i = 0; i < sizeof q; i++) hash = hash * 1099511628211 + ((unsigned char *)q)[i];
  for (int i = 0; i < cells; i++) wrong += __builtin_fabsf(q[i] * b[i] - a[i]) > 1e-4f;
  printf("%d wrong quotients, %lx %a %a\n", wrong, hash, sum_of_ratios(cells, a, b), quadratic_form(side, a, b));
}
