// As written, no nest raises a flag but "inexact". Each would if it computed what a condition skips, or lanes beyond
// its bounds. The program prints the flags after each nest.
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 37 };
static double a[N * N], b[N * N], c[N * N];
static volatile int size = N;
#define NEST(name) __attribute__((noinline)) void name(int n, const double *a, const double *b, double *c)

NEST(off_diagonal) {
  for (int i = 0; i < n; i++) { // nest
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (i != j) sum += a[j] / (i - j);
    c[i] = sum;
  }
}

// Infinity times the zeros that pad a panel is invalid.
NEST(product) {
  for (int i = 0; i < n; i++) // nest
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

NEST(guarded_quotient) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++)
      if (b[i * n + j] != 0) c[j] += a[i * n + j] / b[i * n + j];
}

NEST(chosen_quotient) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++) {
      double divisor = b[i * n + j];
      c[i * n + j] = divisor != 0 ? 1 / divisor : 0;
    }
}

NEST(guarded_root) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++)
      if (b[i * n + j] > 0) c[j] += sqrt(b[i * n + j]);
}

NEST(guarded_square) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++)
      if (a[i * n + j] < 1e100) c[i * n + j] = a[i * n + j] * a[i * n + j] + (int)a[i * n + j];
}

NEST(shifted_divisor) {
  for (int i = 0; i < n; i++) // nest
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] / (i + 1 - j);
}

// The quotient is the same throughout, and never computed.
NEST(unused_quotient) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++)
      if (a[i * n + j] < 0) c[i * n + j] = a[0] / b[0];
}

// A missing value is NaN. In front of a branch, comparing it raises nothing.
NEST(missing_values) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++)
      if (a[i * n + j] > 4) c[j] += b[i * n + j];
}

static void run(void (*nest)(int, const double *, const double *, double *), double special, double offset) {
  for (int i = 0; i < N * N; i++) a[i] = i % 5 == 3 ? special : 1 + i % 13, b[i] = i % 7 + offset, c[i] = 0;
  feclearexcept(FE_ALL_EXCEPT);
  nest(size, a, b, c);
  int flags = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  unsigned long hash = 0, bits;
  for (int i = 0; i < N * N; i++) memcpy(&bits, c + i, 8), hash = hash * 31 + bits;
  printf("%016lx\n", hash);
  fprintf(stderr, "flags %d\n", flags);
}

int main(void) {
  run(off_diagonal, 2, 1);
  run(product, INFINITY, 1);
  run(guarded_quotient, 2, -3);
  run(chosen_quotient, 2, -3);
  run(guarded_root, 2, -3);
  run(guarded_square, 1e300, 1);
  run(shifted_divisor, 2, 1);
  run(unused_quotient, 2, 0);
  run(missing_values, NAN, 1);
}
