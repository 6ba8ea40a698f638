/* Calls that a vector library rounds unlike the scalar one. */
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) void waves(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++) // threaded
    y[i] = sin(x[i]) + exp(x[i]) * cos(x[i]);
}

enum { cells = 491401 };
static double x[cells], y[cells];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < cells; i++) x[i] = 0.01 * (i % 977) - 4;
  // Each length moves the ends of the threads' shares.
  unsigned long hash = 0;
  int wrong = 0;
  for (int n = cells - 7; n <= cells; n++) {
    waves(n, y, x);
    for (int i = 0; i < sizeof y; i++) hash = hash * 1099511628211 + ((unsigned char *)y)[i];
  }
  for (int i = 0; i < cells; i++) wrong += fabs(y[i] - sin(x[i]) - exp(x[i]) * cos(x[i])) > 1e-9;
  printf("%d wrong values, %lx\n", wrong, hash);
}
