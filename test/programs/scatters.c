/* Stores to cells that data choose, and checks on data. The comments on nests are those of `modelling.c`. */
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
enum { SIDE = 40, CELLS = SIDE * SIDE, PAGE = 1 << 16 };

static double a[CELLS], b[CELLS], grid[2 * CELLS];
static int counts[CELLS], cell[CELLS];
static jmp_buf recovery;

/* The counts are read as integers before each store, so they cannot be among the reals. */
KERNEL void distances(int n, const double *x, const double *y, int *count) {
  for (int i = 0; i < n; i++) // new
    for (int j = 0; j < i; j++) {
      double r = sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]));
      if (r < 2) count[(int)(r * 20)]++;
    }
}

KERNEL void deposit(int n, const int *at, const double *charge, double *out) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) out[at[i * n + j]] += charge[i * n + j] / (2 + charge[j]);
}

/* The stores may change their own subscripts. */
KERNEL void permute(int n, const int *to, int *out) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) out[to[i * n + j]] = (i + 3 * j) % 50;
}

KERNEL void two_tables(int n, const double *in, const double *curve, double *first, double *second) {
  for (int j = 0; j < n; j++) // both
    for (int i = 0; i < n; i++) {
      int bin = (int)(9 * in[i * n + j]) & 15;
      first[bin] = 0.5 * first[bin] + curve[(bin + j) & 7];
      second[(bin + 1) & 15] += in[i * n + j];
    }
}

KERNEL void twice(int n, const double *in, double *restrict total) {
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++) {
      int bin = (int)(9 * in[i * n + j]) + 9, other = (int)(5 * in[j]) + 9;
      total[bin] = total[bin] * 0.5 + 1;
      total[other] = 3;
      total[bin] = total[bin] * 0.5 + 1;
      if (in[i] > total[other + 1]) total[other + 1] = in[i];
    }
}

KERNEL void filtered(int n, int taps, const double *in, const double *weight, int *count) {
  for (int x = 0; x < n; x++) { // new
    double sum = 0;
    for (int t = 0; t < taps; t++) sum += weight[t] * in[x + t];
    count[(int)fabs(sum)]++;
  }
}

__attribute__((noinline, noreturn)) static void fail(void) { longjmp(recovery, 1); }

KERNEL void checked(int n, int m, const int *at, const double *x, double *y) {
  for (int k = 0; k < n; k++) { // both: no assertion or bounds check fails
    if (at[k] < 0) fail();
    if (x[k] > 2) fail();
    for (int v = 0; v < m; v++) y[v] += x[k] * b[(at[k] & 31) * SIDE + v];
  }
}

__attribute__((optnone, noinline)) static void show_and_refill(void) {
  double hash = 0;
  for (int i = 0; i < CELLS; i++) hash = 0.999 * hash + a[i] + 3 * b[i] + 5 * grid[i] + 7 * counts[i] + cell[i];
  printf("%a\n", hash);
  for (int i = 0; i < CELLS; i++) a[i] = sin(i), b[i] = cos(3.0 * i), grid[i] = 0.25, counts[i] = 0, cell[i] = i * i % 997;
}

#define SHOW(call) (setjmp(recovery) ? (void)puts("failed") : (call), show_and_refill())

__attribute__((optnone, noinline)) int main(void) {
  show_and_refill();
  SHOW(distances(301, a, b, counts));
  SHOW(deposit(37, cell, a, grid)), SHOW(deposit(37, cell, a, a));
  SHOW(permute(37, cell, counts)), SHOW(permute(37, cell, cell));
  SHOW(two_tables(37, a, b, grid, grid + 16)), SHOW(two_tables(37, a, b, grid, grid + 15));
  SHOW(two_tables(37, a, grid + 15, grid, grid + 99)), SHOW(two_tables(37, a, b, grid, a + 500));
  SHOW(twice(37, a, grid));
  SHOW(filtered(1001, 19, a, b, counts));
  SHOW(checked(301, 37, cell, a, grid));
  cell[200] = -1, SHOW(checked(301, 37, cell, a, grid));
  // The second check fails at the last subscript that exists.
  int *end = (int *)((char *)mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE);
  mprotect(end, PAGE, PROT_NONE);
  a[99] = 3, SHOW(checked(301, 37, end - 100, a, grid));
}
