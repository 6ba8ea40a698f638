/* Nests on heap blocks of exactly their sizes. With -DFAULTY, some blocks are a cell short and a sum overflows. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
#ifdef FAULTY
enum { MISSING = 1 };
#else
enum { MISSING = 0 };
#endif
#ifndef SIDE
#define SIDE 20
#endif

const char *__asan_default_options(void) { return "halt_on_error=0"; }

KERNEL void product(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++) // runs
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j]; // reads too far
}

KERNEL void transpose(int n, int m, float *to, const float *from) {
  for (int i = 0; i < n; i++) // runs
    for (int j = 0; j < m; j++)
      to[j * n + i] = from[i * m + j]; // writes too far
}

KERNEL void first_channel(int n, int m, float *gray, const float *pixels) {
  for (int j = 0; j < m; j++) // runs
    for (int i = 0; i < n; i++) gray[i * m + j] += pixels[3 * (i * m + j)];
}

KERNEL void filter_rows(int n, int m, double **rows) {
  for (int i = 0; i < n; i++) // runs
    for (int j = 1; j < m; j++) rows[i][j] += rows[i][j - 1] * 0.5;
}

static int table[20][20];

KERNEL void fill_table(int n) {
  for (int j = 0; j < n; j++) // runs under traps
    for (int i = 0; i < n; i++) table[i][j] = i ^ j;
}

KERNEL void raise_table(int n, int step) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) table[i][j] += step; // overflows
}

#define DEFINE_HELPERS(T)                                                \
  __attribute__((optnone)) static T *new_##T(int count) {                \
    T *cells = malloc(count * sizeof(T));                                \
    for (int i = 0; i < count; i++) cells[i] = i * 37 % 101 / (T)7;      \
    return cells;                                                        \
  }                                                                      \
  __attribute__((optnone)) static void show_##T(T *cells, int count) {   \
    double sum = 0;                                                      \
    for (int i = 0; i < count; i++) sum += cells[i] * (i % 13);          \
    printf("%a\n", sum);                                                 \
    free(cells);                                                         \
  }
DEFINE_HELPERS(double)
DEFINE_HELPERS(float)

__attribute__((optnone)) static void run(int n, int m, int p) {
  double *a = new_double(n * p), *b = new_double(p * m - MISSING), *c = new_double(n * m);
  product(n, m, p, c, a, b);
  show_double(c, n * m), free(a), free(b);
  float *from = new_float(n * m), *to = new_float(n * m - MISSING), *pixels = new_float(3 * n * m - 2);
  transpose(n, m, to, from);
  first_channel(n, m, from, pixels);
  show_float(to, n * m - MISSING), show_float(from, n * m), free(pixels);
  double **rows = malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[(i + 2) % n] = new_double(m);
  filter_rows(n, m, rows);
  for (int i = 0; i < n; i++) show_double(rows[i], m);
  free(rows);
}

__attribute__((optnone)) int main(void) {
  run(37, 53, 29);
  if (!MISSING) run(1, 1, 1), run(3, 70, 2), run(67, 5, 300);
  fill_table(SIDE);
  raise_table(20, MISSING ? INT_MAX : 1);
  printf("%d\n", table[19][7]);
}
