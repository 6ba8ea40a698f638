/*
 * Sparse rows that are hard on the guard. One row is longer than all others together, so code or a search that runs
 * every row to the longest never ends. The comments on nests are those of `modelling.c`.
 */
#include <limits.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define SPARSE int n, int m, const int *start, const int *column, const double *value, const double *x, double *y
enum { ROWS = 1000000, VECTORS = 4, FEW = 100 };

static double x[ROWS * VECTORS], y[ROWS * VECTORS], value[3 * ROWS];
static int start[ROWS + 1], column[3 * ROWS], order[FEW];

KERNEL void product(SPARSE) {
  for (int v = 0; v < m; v++) // new
    for (int r = 0; r < n; r++)
      for (int k = start[r]; k < start[r + 1]; k++) y[r * m + v] += value[k] * x[column[k] * m + v];
}

KERNEL void mean(SPARSE) {
  for (int r = 0; r < n; r++)
    for (int k = start[r]; k < start[r + 1]; k++) {
      double weight = value[k] / x[r];
      for (int v = 0; v < m; v++) y[r * m + v] += weight * x[column[k] * m + v];
    }
}

KERNEL void large_entries(SPARSE) {
  for (int r = 0; r < n; r++) // new
    for (int v = 0; v < m; v++) {
      double sum = 0;
      for (int k = start[r]; k < start[r + 1]; k++)
        if (value[k] > 3) sum += value[k] * x[column[k] * m + v];
      y[r * m + v] = sum;
    }
}

KERNEL void rare_correction(SPARSE) {
  for (int r = 0; r < n; r++) {
    for (int k = start[r]; k < start[r + 1]; k++)
      for (int v = 0; v < m; v++) y[r * m + v] += value[k] * x[column[k] * m + v];
    if (x[r] < 0)
      for (int other = 0; other < n; other++) y[r * m] += x[other];
  }
}

/* The subscripts are written under another name. Before that they lead nowhere. */
KERNEL void listed(SPARSE, int *list, const int *order) {
  for (int r = 0; r < n; r++) { // both: do not overlap
    for (int k = 0; k < 8; k++) list[8 * r + k] = (r + k) & 63;
    for (int k = start[r]; k < start[r + 1]; k++)
      for (int v = 0; v < m; v++) y[r * m + v] += x[order[column[k]] * m + v];
  }
}

/* So are the pointers to the lengths, which start as null. */
KERNEL void published(int n, int m, int **table, int *lengths, int *const *rows, const double *x, double *y) {
  for (int r = 0; r < n; r++) {
    table[r] = lengths + r;
    for (int k = 0; k < *rows[r]; k++)
      for (int v = 0; v < m; v++) y[r * m + v] += x[k * m + v];
  }
}

__attribute__((optnone, noinline)) static void show(void) {
  double hash = 0;
  for (int i = 0; i < ROWS * VECTORS; i++) hash = 0.999999 * hash + y[i];
  printf("%a\n", hash);
}

__attribute__((optnone, noinline)) int main(void) {
  for (int r = 0; r < ROWS; r++) start[r + 1] = start[r] + (r == 77 ? ROWS : r % 3);
  for (int k = 0; k < 3 * ROWS; k++) column[k] = k * 31 % ROWS, value[k] = k % 7;
  for (int i = 0; i < ROWS * VECTORS; i++) x[i] = i == 5 ? -1 : 1 + i % 11;
  product(ROWS, VECTORS, start, column, value, x, y), show();
  mean(ROWS, VECTORS, start, column, value, x, y), show();
  large_entries(ROWS, VECTORS, start, column, value, x, y), show();
  rare_correction(ROWS, VECTORS, start, column, value, x, y), show();

  static int spare[8 * FEW], *table[FEW];
  for (int r = 0; r < FEW; r++) start[r + 1] = 8 * r + 8, order[r] = FEW - 1 - r;
  for (int k = 0; k < 8 * FEW; k++) column[k] = INT_MAX;
  listed(FEW, 20, start, column, value, x, y, column, order), listed(FEW, 20, start, column, value, x, y, spare, order);
  published(FEW, 20, table, order, table, x, y), show();
}
