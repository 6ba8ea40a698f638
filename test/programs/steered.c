/* Nests whose bounds or subscripts come from data or from a division. The comments on nests are those of `modelling.c`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
enum { SIDE = 40, CELLS = 4 * SIDE * SIDE, PAGE = 65536 };

static double a[CELLS], b[CELLS], c[CELLS], *rows[SIDE], *others[SIDE];
static int start[SIDE + 1], column[CELLS], left[SIDE], up[SIDE], steps[SIDE];

KERNEL void sparse(int n, int m, const int *start, const int *column, const double *value, const double *x, double *y) {
  for (int v = 0; v < m; v++) // both: do not overlap
    for (int r = 0; r < n; r++) {
      double sum = 0;
      for (int k = start[r]; k < start[r + 1]; k++) sum += value[k] * x[column[k] * m + v];
      y[r * m + v] = sum;
    }
}

/* The cells of an empty row are neither read nor written. */
KERNEL void sparse_update(int n, int m, const int *start, const double *value, const double *x, double *y) {
  for (int r = 0; r < n; r++) // new
    for (int k = start[r]; k < start[r + 1]; k++)
      for (int v = 0; v < m; v++) y[r * m + v] += value[k] * x[v];
}

/* Nothing stands between the two loops, and both are sure to be entered. */
KERNEL void two_parts(int n, int m, const int *start, const double *value, double *y) {
  for (int v = 0; v < m; v++) // new
    for (int r = 0; r < n; r++) {
      long k = 0, l = 0, some = start[r] & 7, others = start[r] & 3;
      double sum = 0;
      do sum += value[k * m + v];
      while (k++ != some);
      do sum -= value[(l + 9) * m + v];
      while (l++ != others);
      y[r * m + v] = sum;
    }
}

/* The length of a loop that is skipped is no number of iterations: without its sign it is near 2^32. */
KERNEL void shortened(int n, int m, const int *cut, const double *value, double *y) {
  for (int v = 0; v < m; v++) { // new
    double sum = 0;
    for (int k = 0; k < n - cut[v]; k++) sum += value[k * m + v];
    y[v] = sum;
  }
}

/* The first start is loaded, and then its cell may be changed. */
KERNEL void restarted(int n, int m, int *start, int *cell, const double *value, double *y) {
  int first = start[0];
  *cell = 2;
  for (int v = 0; v < m; v++) // both: a size or pointer is unchanged
    for (int r = 0, from = first; r < n; from = start[++r]) {
      double sum = 0;
      for (int k = from; k < start[r + 1]; k++) sum += value[k * m + v];
      y[r * m + v] = sum;
    }
}

KERNEL void neighbours(int n, const int *up, const int *left, const double *in, double *out) {
  for (int r = 0; r < n; r++) // both: do not overlap
    for (int j = 0; j < n; j++) out[r * n + j] = in[up[r] * n + j] / (3 + in[r * n + left[j]]);
}

KERNEL void stretch(int n, int height, const int *steps, const double *in, double *out) {
  for (int x = 0; x < n; x++) { // both: do not overlap
    const double *top = in + x, *from = top;
    for (int y = 0; y < height; y++) {
      out[y * n + x] = *from - (from > top ? from[-n] : 0);
      from += steps[y];
    }
  }
}

KERNEL void share(long first, long last, long m, const double *in, double *out) {
  for (long at = first; at <= last; at++) { // both: the collapsed loops count upward
    long i = at / m, j = at % m;
    double sum = 0;
    for (long k = 0; k < SIDE; k++) sum += in[i * SIDE + k] * in[k * SIDE + j];
    out[i * SIDE + j] = sum;
  }
}

/* With rows as long as the divisor, LLVM leaves no quotient. */
KERNEL void tight_share(long first, long end, long m, const double *in, double *out) {
  for (long at = first; at < end; at++) // new
    out[at / m * m + at % m] = in[at / m * m] - in[at % m * m];
}

KERNEL double three_digits(unsigned first, unsigned end, unsigned m, unsigned n, const double *in, double *out) {
  double total = 0;
  for (unsigned at = first; at < end; at++) { // new
    unsigned x = at % n, y = at / n % m, z = at / n / m;
    total += out[(z * 9L + y) * 11 + x] = in[(x * 9L + y) * 11 + z] + z;
  }
  return total;
}

struct matrix {
  double **rows;
};

/* The table is loaded twice, around a store that may change it. */
KERNEL void twice_named(int n, struct matrix *m, double ***cell, double **table) {
  double **before = m->rows;
  *cell = table;
  double **after = m->rows;
  for (int j = 1; j < n; j++) // both: a size or pointer is unchanged
    for (int i = 0; i < n; i++) after[i][j] += 0.5 * before[i][j - 1];
}

KERNEL void substitute(int n, const double *l, double *x) {
  for (int i = 0; i < n; i++) { // new
    double sum = 0;
    for (int k = 0; k < i; k++) sum += l[i * 2 + k] * x[k];
    x[i] = (x[i] - sum) / 70;
  }
}

KERNEL double integral(int n, double x, double h, double *slope) {
  double total = 0;
  for (int i = 0; i < n; i++, x += h) total += slope[i] = 1 / (1 + x * x) + x / (3 + x); // new
  return total;
}

KERNEL void block_product(int n, const float *l, const float *r, float *out) {
  for (int i = 0; i < n; i++) // new
    for (int k = 0; k < n; k++)
      for (int j = 0; j < 16; j++) out[i * 16 + j] += l[i * n + k] * r[k * 16 + j];
}

__attribute__((optnone, noinline)) static void show_and_refill(void) {
  double hash = 0;
  for (int i = 0; i < CELLS; i++) hash = 0.999 * hash + a[i] + 3 * b[i] + 5 * c[i];
  printf("%a\n", hash);
  for (int i = 0; i < CELLS; i++) a[i] = sin(i), b[i] = cos(3.0 * i), c[i] = -1.0 / (i + 1), column[i] = i * 7 % SIDE;
  for (int i = 0; i < SIDE; i++) {
    start[i + 1] = start[i] + (i == 20 ? 90 : i % 5);
    rows[i] = b + i * SIDE, others[i] = c + i * SIDE;
    up[i] = left[i] = i - (i > 0), steps[i] = 37 * (i % 3 > 0);
  }
}

#define SHOW(call) ((call), show_and_refill())

__attribute__((optnone, noinline)) int main(void) {
  show_and_refill();
  SHOW(sparse(37, 21, start, column, a, b, c)), SHOW(sparse(37, 21, start, column, a, b, b + 5));
  // A row that ends before it starts is empty.
  start[7] = 400, SHOW(sparse(37, 21, start, column, a, b, c));

  char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, PAGE, PROT_NONE);
  double *behind = (double *)(pages + PAGE);
  SHOW(sparse_update(37, 21, start, a, b, behind - 21));
  printf("%a %a\n", behind[3], behind[700]);

  SHOW(two_parts(37, 21, start, a, c)), SHOW(shortened(20, 37, column, a, c));
  SHOW(tight_share(40, 700, 29, a, c));
  int spare;
  SHOW(restarted(37, 21, start, &spare, a, c)), SHOW(restarted(37, 21, start, start, a, c));
  start[0] = 0;
  SHOW(neighbours(37, up, left, a, c)), SHOW(neighbours(37, up, left, a, a + 36 * 37));
  left[20] = 3, left[21] = 2, SHOW(neighbours(37, up, left, a, c));
  // The cells next to those that are read may be written.
  SHOW(stretch(37, 30, steps, a + 30 * 37, a)), SHOW(stretch(37, 30, steps, a, a + 18 * 37));
  SHOW(share(0, 37 * 29 - 1, 29, a, c)), SHOW(share(40, 700, 29, a, c)), SHOW(share(33, 41, 29, a, c));
  SHOW(share(-40, 100, 29, a + 2 * SIDE, c + 2 * SIDE));
  for (unsigned first = 0; first < 200; first += 47)
    for (unsigned count = 1; count < 400; count *= 3) printf("%a\n", three_digits(first, first + count, 7, 10, a, c));
  show_and_refill();

  struct matrix m = {rows};
  double **unused;
  SHOW(twice_named(37, &m, &unused, others)), SHOW(twice_named(37, &m, &m.rows, others));
  SHOW(substitute(150, a, b));
  printf("%a\n", integral(1001, 0.1, 0.003, c));
  static float l[21 * 21], r[21 * 16], out[21 * 16];
  for (int i = 0; i < 21 * 21; i++) l[i] = a[i], r[i % (21 * 16)] = b[i];
  block_product(21, l, r, out);
  SHOW(c[0] = out[100] + out[335]);
}
