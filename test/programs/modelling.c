/*
 * Nests whose models rest on something subtle. A comment on a nest's first line says which versions of it run:
 * `new` alone, or `both` where some call breaks an assumption and must take the original loops. Words after
 * `both:` are in the one claim that the trace reports as failed.
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
enum { SIDE = 64, CELLS = SIDE * SIDE };

static unsigned a[CELLS], b[CELLS], c[CELLS];
static double x[CELLS];

KERNEL unsigned rotate_scalars(int n, int m, unsigned *v) {
  unsigned p = 1, q = 2, r = 3;
  for (int i = 0; i < n; i++) { // new
    for (int j = 0; j < m; j++) {
      unsigned old = p;
      p = q, q = old;
      v[i * m + j] += 3 * p + r;
    }
    unsigned next = p + v[i * m];
    p = r, r = q, q = next;
  }
  return p + 5 * q + 7 * r;
}

KERNEL unsigned before_last(int n, unsigned *v) {
  unsigned last = 1, before = 2;
  for (int i = 0; i < n; i++) // new
    for (int j = 0; j < i; j++) before = last, last = 3 * last + v[i * n + j];
  return before;
}

KERNEL void branch_on_overwritten(int n, unsigned *v, unsigned *w, unsigned *u) {
  for (int i = 1; i < n; i++) { // new
    if (v[i] % 3 == 0) {
      v[i] += 1;
      w[i] = v[i - 1];
    } else if (i > 5 && w[i] % 2) {
      v[i] = 0;
      u[i] = 100 / (w[i] % 2);
      continue;
    }
    u[i] += v[i];
  }
}

KERNEL void chosen_target(int n, unsigned *v, unsigned *w) {
  for (int i = 0; i < n; i++) // new
    if (v[i] & 1) v[i] = 2;
    else w[i] = 5;
}

KERNEL void switch_on_data(int n, unsigned *v, unsigned *w) {
  for (int i = 1; i < n; i++) // new
    switch (v[i] % 5) {
    case 0: v[i] += w[i - 1]; // falls through
    case 1: w[i] *= 3; break;
    case 3: w[i - 1] ^= v[i - 1];
    }
}

KERNEL unsigned two_exits(int n, int m, unsigned v[][SIDE]) {
  unsigned total = 0;
  for (int i = 0; i < n; i++) { // new
    int j;
    for (j = 0; j < m; j++) {
      v[i][j] += total;
      if (j > i) break;
      total += v[j][i];
    }
    v[i][SIDE - 1] = j;
  }
  return total;
}

KERNEL void three_buffers(int steps, int n, unsigned *old, unsigned *now, unsigned *next) {
  for (int t = 0; t < steps; t++) { // both
    for (int i = 1; i < n - 1; i++) next[i] = now[i - 1] + now[i + 1] - old[i];
    unsigned *spare = old;
    old = now, now = next, next = spare;
  }
}

KERNEL void local_buffers(int n, int m, unsigned *v) {
  unsigned kept[SIDE];
  for (int j = 0; j < m; j++) kept[j] = v[j];
  fflush(stdout);
  for (int i = 0; i < n; i++) { // new
    unsigned row[SIDE];
    for (int j = 0; j < m; j++) row[j] = 3 * v[i * m + j];
    for (int j = 0; j < m; j++) v[i * m + j] = row[m - 1 - j] + kept[j];
  }
}

struct grid {
  int rows, columns;
  int *cells;
};

KERNEL void sizes_in_memory(struct grid *g) {
  for (int i = 0; i < g->rows; i++) // both
    for (int j = 0; j < g->columns; j++) g->cells[i * g->columns + j] -= 1;
}

KERNEL void guarded_size(int n, int from, const int *width, int divisor, unsigned v[][SIDE]) {
  for (int i = 0; i < n; i++) { // both
    if (i >= from)
      for (int j = 0; j < *width / divisor; j++) v[i][j] *= 3;
    v[i][0] += 1;
  }
}

KERNEL void wrapping_subscript(unsigned n, unsigned m, unsigned half, unsigned *v) {
  for (unsigned i = 1; i < n; i++) // both
    for (unsigned j = 0; j < m; j++) v[2 * i * half + j] += i ^ j;
}

KERNEL void short_rows(int n, int m, int pitch, unsigned *v) {
  for (int j = 0; j < m; j++) // both
    for (int i = 0; i < n; i++) v[i * pitch + j] = 3 * v[i * pitch + j] + i;
}

KERNEL void look_up(int n, unsigned *v, const unsigned *table, const unsigned *keys) {
  for (int i = 0; i < n; i++) v[i] += table[keys[i] & 31]; // both
}

KERNEL void move_rows(int n, int m, unsigned v[][SIDE], unsigned *w) {
  for (int i = 1; i < n; i++) { // new
    memmove(&v[i][2], &v[i][0], m * sizeof *w);
    memmove(&v[i - 1][0], &v[i - 1][1], m * sizeof *w);
    memset(w, i, m * sizeof *w);
    for (int j = 0; j < m; j++) v[i][j] += w[j];
  }
}

/* The shapes differ, so these are two regions, and the second takes a bound and a start from within the first. */
KERNEL void neighbours(int n, int m, unsigned *v, unsigned *w) {
  unsigned sum = 0;
  for (int i = 0; i < 40; i++) // new
    for (int j = 0; j < 40; j++) v[i * n + j] += w[j];
  long width = (int)(w[3] % 8) + 1L;
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < width; j++) sum += v[i * n + j] *= 3;
  for (int i = 0; i < 40; i++) // new
    for (int j = 0; j < width; j++) v[i * m + j] += sum *= 5;
}

KERNEL int errors(int n, double *v) {
  errno = 0;
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++)
      if (v[i * n + j] < 50) v[i * n + j] = log(v[i * n + j]) > 1;
  return errno;
}

KERNEL unsigned pool(int h, int w, int size, int step, const unsigned *v, unsigned *out) {
  unsigned total = 0;
  for (int y = 0, row = 0; y + size <= h; y += step, row++) // new
    for (int x = 0, column = 0; x + size <= w; x += step, column++) {
      unsigned sum = y;
      for (int k = 0; k < size; k++) sum = 3 * sum + v[(y + k) * SIDE + x];
      total += out[row * SIDE + column] = sum + x;
    }
  return total;
}

KERNEL long step_down(long from, long to, long step, int m, unsigned *v) {
  long i = from, row = 0;
  do { // both: each step is positive
    for (int j = 0; j < m; j++) v[row * SIDE + j] += i + j;
    i -= step, row++;
  } while (i > to);
  return i;
}

KERNEL void step_unsigned(size_t from, size_t n, size_t step, int m, unsigned *v) {
  for (size_t i = from; i < n; i += step) // both
    for (int j = 0; j < m; j++) v[i * SIDE + j] += i + j;
}

/* LLVM copies the body for j = 0, where the counter's next value becomes the constant 1. */
KERNEL void crout(int n, unsigned v[][SIDE]) {
  for (int j = 0; j < n; j++) { // new
    for (int i = j; i < n; i++) {
      unsigned sum = 0;
      for (int k = 0; k < j; k++) sum += v[i][k] * v[k][j];
      v[i][j] -= sum;
    }
    for (int i = j + 1; i < n; i++) {
      unsigned sum = 0;
      for (int k = 0; k < j; k++) sum += v[j][k] * v[k][i];
      v[j][i] = (v[j][i] - sum) / (v[j][j] | 1);
    }
  }
}

/* The radius is assumed to be at most one period. */
KERNEL void periodic(int n, int m, int radius, unsigned *v, const unsigned *w) {
  for (int j = 0; j < m; j++) // both: a periodic subscript
    for (int i = 0; i < n; i++)
      for (int k = -radius; k <= radius; k++) v[i * m + j] = 3 * v[i * m + j] + w[(i + k + n) % n * m + j];
}

/* Subscripts that wrap stay in their rows, so an array that is also written passes the overlap test. */
KERNEL void torus(int n, int m, unsigned *v) {
  for (int j = 0; j < m; j++) // new
    for (int i = 0; i < n; i++)
      v[i * m + j] += v[(i + 1) % n * m + (j + 1) % m] + 3 * v[(i - 1 + n) % n * m + (j - 1 + m) % m];
}

KERNEL void chequered(int n, int m, unsigned *v) {
  _Bool odd = m > n;
  for (int i = 1; i < n; i++, odd = !odd) // new
    for (int j = odd ? 4 : 1; j < m; j += 2) v[j * n + i] += v[j * n + i - 1];
}

/* The remainder bounds the cells of the table that the overlap test must cover. */
KERNEL void twiddled(int n, int m, const unsigned *table, const unsigned *w, unsigned *v) {
  for (int j = 0; j < m; j++) // both
    for (int k = 0; k < n; k++)
      for (int t = 0; t < n; t++) v[k * m + j] += w[t * m + j] * table[k * t % n];
}

/* In C this array has a variable length, though LLVM turns it into scalars. */
KERNEL void constant_length(int n, const unsigned *w, unsigned *v) {
  int unrolled = 2;
  for (int j = 0; j < n; j++) { // new
    unsigned sums[unrolled];
    for (int k = 0; k < unrolled; k++) sums[k] = k;
    for (int i = 0; i < n; i++)
      for (int k = 0; k < unrolled; k++) sums[k] += w[i * SIDE + j] >> k;
    v[j] = sums[0] * sums[1];
  }
}

KERNEL void rounded(int n, const double *v, unsigned *w) {
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++) w[i * n + j] += lrint(v[i * n + j] / 4) + 3 * lround(v[i * n + j] / 2);
}

static int opaque(int value) {
  volatile int copy = value;
  return copy;
}

static void show(const char *name, unsigned result) {
  static unsigned state = 1;
  unsigned hash = result;
  for (int i = 0; i < CELLS; i++) {
    hash = 31 * hash + a[i] + 3 * b[i] + 5 * c[i] + (int)x[i];
    a[i] = (state = 1664525 * state + opaque(1013904223)) >> 8;
    b[i] = a[i] / 7, c[i] = a[i] / 11, x[i] = (int)(a[i] % 100) - 3;
  }
  printf("%s %u\n", name, hash);
}

#define SHOW(call) show(#call, (call))
#define RUN(call) show(#call, ((call), 0))

int main(void) {
  const int n = opaque(37), m = opaque(29);
  unsigned(*rows)[SIDE] = (void *)a;
  struct grid apart = {n, m, (int *)a}, inside = {5, 1, &inside.rows};
  show("start", 0);
  SHOW(rotate_scalars(n, m, a));
  SHOW(before_last(n, a));
  RUN(branch_on_overwritten(n * m, a, b, c));
  RUN(chosen_target(n * m, a, b));
  RUN(switch_on_data(n * m, a, b));
  SHOW(two_exits(n, m, rows));
  RUN(three_buffers(m, n, a, b, c));
  RUN(three_buffers(m, n, a, b, a + 1));
  RUN(local_buffers(n, m, a));
  RUN(sizes_in_memory(&apart));
  inside.rows = opaque(2);
  SHOW((sizes_in_memory(&inside), inside.rows + 10 * inside.columns));
  RUN(guarded_size(n, 3, &m, 2, rows));
  RUN(guarded_size(n, n, NULL, 0, rows));
  RUN(wrapping_subscript(n, m, 16, a));
  RUN(wrapping_subscript(n, m, 0x80000010, a));
  RUN(short_rows(n, m, m, a));
  RUN(short_rows(n, m, m - 1, a));
  RUN(look_up(n, a, b, c));
  RUN(look_up(n, a, a, c));
  RUN(move_rows(n, m, rows, b));
  RUN(neighbours(opaque(50), m, a, b));
  RUN(twiddled(n, m, a, b, a + n));
  RUN(twiddled(n, m, a, b, a + n - 1));
  RUN(constant_length(n, a, b));
  RUN(torus(n, m, a));
  RUN(chequered(n, m, a));
  RUN(chequered(m, n, a));
  RUN(rounded(n, x, a));
  SHOW(errors(n, x));
  RUN(crout(n, rows));
  for (int radius = 1; radius < opaque(12); radius++) RUN(periodic(opaque(4), m, radius, a, b + CELLS / 2));
  for (int step = 1; step < opaque(41); step += step < 5 ? 1 : 7) {
    SHOW(pool(n, m, opaque(3), step, a, b));
    SHOW(step_down(n, opaque(-11), step, m, a));
    SHOW(step_down(m, n, step, m, a));
    RUN(step_unsigned(opaque(1), n, step, m, a));
  }
  SHOW(step_down(m, n, opaque(0), m, a));
  SHOW(step_down(m, n, opaque(-2), m, a));
  RUN(step_unsigned(m, n, opaque(-3), m, a));
  return 0;
}
