/* The idioms of real programs' hot loops. The comments on nests are those of `modelling.c`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
enum { SIDE = 40, CELLS = 4 * SIDE * SIDE };

static double a[CELLS], b[CELLS], c[CELLS], *rows[SIDE];

KERNEL void upwind(int n, const double *wind, const double *q, double *flux) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 1; i < n - 1; i++) {
      int from = wind[i * n + j] > 0 ? i - 1 : i + 1, side = j > 0 && q[i * n + j] < 0 ? j - 1 : j;
      flux[i * n + j] = wind[i * n + j] * (q[from * n + j] - q[i * n + side]);
    }
}

/* The neighbour that is not chosen lies outside the array. */
KERNEL void inward(int n, const double *wind, const double *q, double *flux) {
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++) flux[i * n + j] = q[(i + (wind[i * n + j] > 0 ? n * 100000L : 0)) * n + j];
}

KERNEL void reflect(int n, int k, double **m, double *out) {
  for (int j = k + 1; j < n; j++) { // both: rows reached through pointers
    double dot = 0;
    for (int i = k; i < n; i++) dot += m[i][k] * m[i][j];
    for (int i = k; i < n; i++) m[i][j] -= dot / m[k][k] * m[i][k];
    out[j] = m[k][j];
  }
}

/* The row's pointer is loaded, and then its entry in the table may be changed. */
KERNEL void rescale(int n, int k, double **m, double **entry, double *other) {
  double *pivot = m[k];
  *entry = other;
  for (int j = 0; j < n; j++) // both: a size or pointer is unchanged
    for (int i = k; i < n; i++) m[i][j] += 0.5 * pivot[j];
}

KERNEL void centred(int n, int radius, const double *in, const double *weight, double *out) {
  for (int x = 0; x < n; x++) // new
    for (int y = radius; y < n - radius; y++) {
      double sum = 0;
      for (int d = -radius, tap = 0; d <= radius; d++, tap++) sum += in[y * n + x + d * n] * weight[tap];
      out[y * n + x] = sum;
    }
}

KERNEL void convolve(long n, long wide, long taps, long step, const double *in, const double *w, double *out) {
  for (long y = 0; y < n; y++) // both: a stride or step has its usual value
    for (long x = 0; x < n; x++)
      for (long i = 0; i < taps; i++)
        for (long j = 0; j < taps; j++) out[y * n + x] += w[i * taps + j] * in[(y * step + i) * wide + x * step + j];
}

KERNEL void scatter(long n, long wide, long taps, const double *in, const double *w, double *out) {
  for (long y = 0; y < n; y++) // new
    for (long x = 0; x < n; x++)
      for (long i = 0; i < taps; i++)
        for (long j = 0; j < taps; j++) out[(y + i) * wide + x + j] += w[i * taps + j] * in[y * n + x];
}

KERNEL void copy_view(long n, const double *from, double *to, long down, long across) {
  for (long i = 0; i < n; i++) // both: a stride or step has its usual value
    for (long j = 0; j < n; j++) to[i * down + j * across] = 2 * from[i * down + j * across];
}

KERNEL void smooth_columns(int n, size_t bytes, double *image) {
  for (int x = 0; x < n; x++) { // both: each buffer that the loops allocate has a moderate size
    double *line = malloc(bytes), state = 0;
    if (!line) abort();
    for (int y = 0; y < n; y++) line[y] = state = 0.3 * state + image[y * n + x];
    for (int y = 0; y < n; y++) image[y * n + x] = line[n - 1 - y] - line[y];
    free(line);
  }
}

KERNEL void transpose_blocks(int count, int n, double *blocks) {
  for (int k = 0; k < count; k++) { // new
    double turned[n][n];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) turned[j][i] = 0.5 * blocks[(k * n + i) * n + j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) blocks[(k * n + i) * n + j] = turned[i][j] + 1;
  }
}

/* The last buffer outlives its iteration, so only the nest inside is taken. */
KERNEL double *keep_last(int n, const double *in) {
  double *last = NULL;
  for (int t = 0; t < n; t++) {
    double *sums = malloc(n * sizeof *sums);
    for (int j = 0; j < n; j++) { // new
      sums[j] = last ? last[j] : t;
      for (int i = 0; i < n; i++) sums[j] += in[i * n + j];
    }
    free(last);
    last = sums;
  }
  return last;
}

KERNEL double energy(int n, const double *stress, const double *stiffness) {
  double total = 0.1;
  for (int i = 0; i < n; i++) // new
    for (int j = 0; j < n; j++) total += sqrt(fabs(stress[i * n + j])) / (2 + stiffness[i * n + j]);
  return total;
}

KERNEL double least_step(int n, const double *speed, const double *width) {
  double step = 1e30;
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++) step = fmin(step, (2 + width[j]) / (2 + speed[i * n + j]));
  return step;
}

/* LLVM copies the exit of the loop over p into the branch that only its last iteration takes. */
KERNEL void eliminate(int count, int n, double (*blocks)[3][SIDE]) {
  for (int e = 0; e < count; e++) // new
#pragma clang loop unroll(disable)
    for (int p = 0; p < 3; p++)
      for (int row = 0; row < 3; row++)
        if (row != p)
          for (int j = p + 1; j < n; j++) blocks[e][row][j] -= blocks[e][row][p] * blocks[e][p][j];
}

/* With n over 6, the rows of a block run into the next. */
KERNEL void substitute(int count, int n, double (*lower)[6][6], double (*sides)[6]) {
  for (int e = 0; e < count; e++) // both
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++) sides[e][i] -= lower[e][i][k] * sides[e][k];
      sides[e][i] /= 2 + lower[e][i][i];
    }
}

__attribute__((optnone, noinline)) static void show_and_refill(void) {
  double hash = 0;
  for (int i = 0; i < CELLS; i++) hash = 0.999 * hash + a[i] + 3 * b[i] + 5 * c[i];
  printf("%a\n", hash);
  for (int i = 0; i < CELLS; i++) a[i] = sin(i), b[i] = cos(3.0 * i), c[i] = -1.0 / (i + 1);
  for (int i = 0; i < SIDE; i++) rows[i] = b + i * SIDE;
}

#define SHOW(call) ((call), show_and_refill())

__attribute__((optnone, noinline)) int main(void) {
  show_and_refill();
  SHOW(upwind(37, a, b, c)), SHOW(upwind(37, a, b, b));
  SHOW(inward(37, c, b, a));
  SHOW(reflect(37, 3, rows, c));
  rows[9] = rows[3], SHOW(reflect(37, 3, rows, c));
  SHOW(rescale(37, 3, rows, &rows[2], c)), SHOW(rescale(37, 3, rows, &rows[3], c));
  SHOW(centred(37, 4, a, b, c));
  SHOW(convolve(19, 45, 3, 1, a, b, c)), SHOW(convolve(19, 45, 3, 2, a, b, c));
  SHOW(scatter(19, 23, 5, a, b, c));
  SHOW(copy_view(19, a, c, 19, 1)), SHOW(copy_view(19, a, c, 1, 19)), SHOW(copy_view(19, a, c, 2, 40));
  SHOW(smooth_columns(37, 37 * sizeof(double), a));
  // Only the pages that are touched take memory.
  void *huge = malloc((1ul << 32) + 8);
  free(huge);
  SHOW(smooth_columns(37, huge ? (1ul << 32) + 8 : 37 * sizeof(double), a));
  SHOW(transpose_blocks(9, 11, a));
  printf("%a %a %a\n", keep_last(37, a)[36], energy(37, a, b), least_step(37, a, b));
  SHOW(eliminate(21, 7, (void *)a));
  SHOW(substitute(21, 5, (void *)a, (void *)b)), SHOW(substitute(21, 8, (void *)a, (void *)b));
}
