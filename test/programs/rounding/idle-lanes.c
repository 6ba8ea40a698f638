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

// Above the diagonal, the same factors would meet in lanes whose sums are not kept.
NEST(triangular_product) {
  for (int i = 0; i < n; i++) // nest
    for (int j = 0; j <= i; j++)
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

// Without FMA the product is an operation of its own.
NEST(guarded_distance) {
  for (int i = 0; i < n; i++) // nest
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        double gap = a[i * n + k] - b[k * n + j];
        if (gap < 1e100) c[i * n + j] += gap * gap;
      }
}

NEST(large_unsigned) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++) c[j] += (unsigned)a[i * n + j] % 7;
}

// The call is made whichever arm is chosen, and faults on a NaN or a zero.
__attribute__((const, weak)) double look_up(double x) {
  static const double table[] = {1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41};
  return table[(int)x] + 100 / (int)x;
}

NEST(chosen_call) {
  for (int j = 0; j < n; j++) // nest
    for (int i = 0; i < n; i++) {
      double found = look_up(a[i * n + j] * 1.01);
      c[j] += b[i * n + j] > 0 ? found : 1.0;
    }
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
  run(triangular_product, INFINITY, 1);
  run(guarded_quotient, 2, -3);
  run(chosen_quotient, 2, -3);
  run(guarded_root, 2, -3);
  run(guarded_square, 1e300, 1);
  run(shifted_divisor, 2, 1);
  run(unused_quotient, 2, 0);
  run(missing_values, NAN, 1);
  run(guarded_distance, 1e200, 1);
  run(large_unsigned, 3e9, 1);
  run(chosen_call, 2, -3);
}
