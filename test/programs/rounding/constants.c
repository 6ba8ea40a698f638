// Multiply-adds whose factors become constants once a loop is peeled or unrolled. LLVM folds those otherwise than the
// machine computes them: with FMA it rounds the product apart, and without it fuses three constants.
#include <stdio.h>
#include <string.h>

enum { N = 61, W = 12, M = 4000 };
static double x[M * W], y[M * W];
static volatile int size = N, length = M;

__attribute__((noinline)) void smooth(int n, int m, const double *x, double *y) {
  for (int j = 0; j < m; j++) { // start value
    double s = 0.3;
    for (int i = 0; i < n; i++) y[i * m + j] = s = 0.7 * s + x[i * m + j];
  }
}

__attribute__((noinline)) void weigh(int n, const double *restrict in, double *restrict out) {
  for (int j = 0; j < W; j++) // weights
    for (int i = 0; i < n; i++) out[j] += in[i * W + j] * (j * 0.1 + 0.3);
}

__attribute__((noinline)) void shift(int n, const double *restrict in, double *restrict out) {
  for (int j = 0; j < W; j++) // offsets
    for (int i = 0; i < n; i++) out[i * W + j] = j * 0.7 + in[i * W + j];
}

static void report(void) {
  unsigned long hash = 0, bits;
  for (int i = 0; i < M * W; i++) memcpy(&bits, y + i, 8), hash = hash * 31 + bits;
  printf("%016lx\n", hash);
  memset(y, 0, sizeof y);
}

int main(void) {
  for (int i = 0; i < M * W; i++) x[i] = (i * 37 % 101 - 50) / 97.0;
  smooth(size, size, x, y), report();
  shift(length, x, y), report();
  memset(x, 0, sizeof x);
  for (int i = 0; i < W; i++) x[i] = 1;
  weigh(length, x, y), report();
}
