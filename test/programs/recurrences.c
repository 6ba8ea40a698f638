/* Tables that feed on themselves, and narrow sums. The sizes lie on both sides of each block's and tile's end. */
typedef __INT8_TYPE__ int8_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __INT16_TYPE__ int16_t;
typedef __UINT32_TYPE__ uint32_t;
#define KERNEL __attribute__((noinline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Every step changes the pivot's row and column, so each must be read at the right moment. */
KERNEL void closure(int n, uint32_t *d) {
  for (int k = 0; k < n; k++) // closure
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i * n + j] = 3 * d[i * n + j] + d[i * n + k] * (d[k * n + j] >> 3);
}

/* LLVM makes two cases of one store, and only one of them reads the pivots. */
KERNEL void last_column(int n, uint32_t *d) {
  for (int k = 0; k < n; k++) // last column
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] = j == n - 1 ? d[i * n + j] + 1 : d[i * n + j] + d[i * n + k] * (d[k * n + j] >> 3);
}

/* The data have negative cycles and NaNs. */
KERNEL void shortest_paths(int n, float *d) {
  for (int k = 0; k < n; k++) // shortest paths
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
}

KERNEL void routes(int n, int *d, int *before) {
  for (int k = 0; k < n; k++) // routes
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int detour = d[i * n + k] + d[k * n + j];
        if (detour < d[i * n + j]) d[i * n + j] = detour, before[i * n + j] = before[k * n + j];
      }
}

/* The second store needs what the first has left. */
KERNEL void improvements(int n, int *d, int *sums) {
  for (int k = 0; k < n; k++) // improvements
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (k - i < d[i * n + j]) d[i * n + j] = k - i, sums[i * n + j] += d[i * n];
}

KERNEL void invert(int n, double *a) {
  for (int k = 0; k < n; k++) { // inverse
    double scale = 1 / a[k * n + k];
    a[k * n + k] = 1;
    for (int j = 0; j < n; j++) a[k * n + j] *= scale;
    for (int i = 0; i < n; i++)
      if (i != k) {
        double factor = a[i * n + k];
        a[i * n + k] = 0;
        for (int j = 0; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
      }
  }
}

KERNEL void factor(int n, double *a, double *d) {
  for (int j = 0; j < n; j++) { // ldl
    double diagonal = a[j * n + j];
    for (int k = 0; k < j; k++) diagonal -= a[j * n + k] * a[j * n + k] * d[k];
    d[j] = diagonal;
    for (int i = j + 1; i < n; i++) {
      double entry = a[i * n + j];
      for (int k = 0; k < j; k++) entry -= a[i * n + k] * (a[j * n + k] * d[k]);
      a[i * n + j] = entry / diagonal;
    }
  }
}

KERNEL void by_length(int n, int *cost, const int *weight) {
  for (int length = 1; length < n; length++) // by length
    for (int i = 0; i + length < n; i++) {
      int j = i + length, best = 1 << 30;
      for (int k = i; k < j; k++) best = MIN(best, cost[i * n + k] + cost[(k + 1) * n + j]);
      cost[i * n + j] = best + weight[j] - weight[i];
    }
}

/* Of equal costs, the first split counts. */
KERNEL void with_splits(int n, int *cost, int *split) {
  for (int length = 1; length < n; length++) // with splits
    for (int i = 0; i + length < n; i++)
      for (int k = i; k < i + length; k++) {
        int j = i + length, total = (cost[i * n + k] + cost[(k + 1) * n + j]) / 4;
        if (total < cost[i * n + j]) cost[i * n + j] = total, split[i * n + j] = k;
      }
}

KERNEL void align(int n, int m, const int *a, const int *b, int *h) {
  for (int i = 1; i < n; i++) // alignment
    for (int j = 1; j < m; j++) {
      int gap = MAX(h[(i - 1) * m + j], h[i * m + j - 1]) - 1, match = h[(i - 1) * m + j - 1] + (a[i] == b[j] ? 9 : -2);
      h[i * m + j] = MAX(gap, match);
    }
}

KERNEL void align_with_gaps(int n, int m, const int *a, int *h, int *open) {
  for (int i = 1; i < n; i++) // two tables
    for (int j = 1; j < m; j++) {
      int opened = h[i * m + j - 1] - 3, extended = open[i * m + j - 1] - 1;
      int gap = MAX(opened, extended), up = h[(i - 1) * m + j] - 2, match = h[(i - 1) * m + j - 1] + (a[i] ^ a[j]);
      open[i * m + j] = gap;
      up = MAX(gap, up);
      h[i * m + j] = MAX(up, match);
    }
}

/* The data hold -32768, whose square twice over is the one sum that wraps. */
KERNEL void short_product(int n, const int16_t *a, const int16_t *b, uint32_t *c) {
  for (int i = 0; i < n; i++) // short product
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void byte_distances(int n, const uint8_t *a, const int8_t *b, uint32_t *c) {
  for (int i = 0; i < n; i++) // byte distances
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += (a[i * n + k] - b[j * n + k]) * (a[i * n + k] - b[j * n + k]);
}

KERNEL void smooth(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) { // stencil
    for (int i = 1; i < n - 1; i++)
      for (int j = 2; j < n - 1; j++) b[i * n + j] = (a[i * n + j - 2] + a[i * n + j + 1] + a[(i - 1) * n + j]) / 3;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i * n + j] -= 0.25 * (b[i * n + j - 1] - b[i * n + j]);
  }
}

#ifndef KERNELS_ONLY
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SUPPORT __attribute__((optnone, noinline)) static
#define FILLED(type, count, value)                                  \
  ({                                                                \
    type *cells = malloc((count) * sizeof(type) + 1);               \
    for (int at = 0; at < (count); at++) draw(), cells[at] = value; \
    cells;                                                          \
  })

static uint32_t state = 1, drawn;
SUPPORT void draw(void) { drawn = (state = state * 1664525 + 1013904223) >> 8; }

SUPPORT void show(void *cells, int bytes) {
  unsigned long hash = 0;
  for (int i = 0; i < bytes; i++) hash = hash * 1099511628211 + ((unsigned char *)cells)[i];
  printf("%lx ", hash);
}

SUPPORT void run(int n) {
  int all = n * n, *x = FILLED(int, all, drawn % 90 + 1), *y = FILLED(int, all, drawn % 4);
  uint32_t *words = FILLED(uint32_t, all, drawn);
  closure(n, words), show(words, 4 * all);
  last_column(n, words), show(words, 4 * all);
  float *lengths = FILLED(float, all, at % 997 == 5 ? NAN : drawn % 1000 - (at % (n + 1) ? 0.0f : 600.0f) * (at % 7 == 3));
  feclearexcept(FE_ALL_EXCEPT);
  shortest_paths(n, lengths), show(lengths, 4 * all);
  printf("%d ", fetestexcept(FE_INVALID) != 0);
  double *a = FILLED(double, all, drawn % 100 / 77.0 + (at % (n + 1) ? 0 : n)), *d = FILLED(double, all, 1);
  factor(n, a, d), show(a, 8 * all), show(d, 8 * n);
  invert(n, a), show(a, 8 * all);
  smooth(3, n, a, d), show(a, 8 * all);
  routes(n, x, y), show(x, 4 * all), show(y, 4 * all);
  int *bounds = FILLED(int, all, drawn % 9);
  improvements(n, bounds, y), show(y, 4 * all);
  int *weights = FILLED(int, n, 3 * at + drawn % 3), *letters = FILLED(int, n, drawn % 4);
  with_splits(n, x, y), show(x, 4 * all), show(y, 4 * all);
  by_length(n, x, weights), show(x, 4 * all);
  align(n, n, letters, weights, x), align(n / 2, n, letters, letters, x), show(x, 4 * all);
  align_with_gaps(n, n - n / 3, letters, x, y), show(x, 4 * all), show(y, 4 * all);
  int16_t *shorts = FILLED(int16_t, all, drawn % 3 ? -32768 : (int16_t)drawn);
  short_product(n, shorts, shorts, words), show(words, 4 * all);
  byte_distances(n, (void *)FILLED(uint32_t, all, drawn), (void *)shorts, words), show(words, 4 * all);
  puts("");
}

__attribute__((optnone, noinline)) int main(void) {
  int sizes[] = {1, 2, 17, 63, 64, 65, 131, 200};
  for (int at = 0; at < 8; at++) run(sizes[at]);
}
#endif
