/*
 * Each kernel rests on an assumption that is tested at run time. It is called so that the assumption holds, and so
 * that only that one is false. Marked like modelling.c.
 */
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define DRIVER __attribute__((optnone, noinline))
enum { SIDE = 64, CELLS = SIDE * SIDE };

static unsigned a[CELLS], b[CELLS];

/* The loops are entered. */
KERNEL void short_sum(int n, int depth, unsigned v[restrict][SIDE], unsigned w[restrict][SIDE]) {
  for (int j = 0; j < n; j++) // both: the loops are entered
    for (int i = 0; i < n; i++) {
      v[i][j] = 1;
      for (int k = 0; k < depth; k++) v[i][j] += w[i][k] * w[k][j];
    }
}

/* No counter wraps around. */
KERNEL void narrow_counter(int height, int n, unsigned char from, unsigned v[][256]) {
  for (int i = 0; i < height; i++) { // both: wraps around
    unsigned char at = from;
    for (int j = 0; j < n; j++, at++) v[i][at] = 3 * v[i][at] + j;
  }
}

/* An unsigned size is below 2^31. */
KERNEL void high_range(unsigned from, unsigned to, unsigned v[][SIDE]) {
  for (unsigned j = from; j < to; j++) // both: wraps around
    for (int i = 1; i < SIDE; i++) v[i][j - from] += 3 * v[i - 1][j - from];
}

/* Each loop reaches its bound: one that a later row starts beyond is met only after the counter wraps. */
KERNEL void bound_passed(int height, unsigned char end, unsigned v[][256]) {
  for (int i = 0; i < height; i++) { // both: each loop reaches its bound
    unsigned char j = 2 * i;
    do v[i][j] = 3 * v[i][j] + i;
    while (++j != end);
  }
}

/* A bound below the start looks like an empty loop. */
KERNEL void bound_behind(int height, unsigned char end, unsigned v[][256]) {
  for (int i = 0; i < height; i++) // both: the loops are entered
    for (unsigned char j = 50; j != end; j++) v[i][j] = 3 * v[i][j] + i;
}

/* Two arrays do not overlap. */
KERNEL void transpose(int n, unsigned to[][SIDE], unsigned from[][SIDE]) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) to[i][j] = from[j][i] + 1;
}

/* Two row pointers are not equal. */
KERNEL void repeated_row(int n, unsigned **rows) {
  for (int j = 1; j < n; j++) // both: rows reached through pointers
    for (int i = 0; i < n; i++) rows[i][j] = 3 * rows[i][j - 1] + rows[i][j];
}

/* Nor is the first row, which LLVM loads ahead of the loops, taken for an array of its own. */
KERNEL void neighbouring_rows(int n, int steps, unsigned **rows) {
  for (int t = 0; t < steps; t++) // both: rows reached through pointers
    for (int i = 1; i < n - 1; i++) {
      unsigned *row = rows[i], *up = rows[i - 1], *down = rows[i + 1];
      for (int j = 1; j < n - 1; j++) row[j] = 3 * (up[j] + down[j]) + row[j - 1];
    }
}

/* No row behind a pointer overlaps another array. */
KERNEL void row_in_array(int n, unsigned **rows, const unsigned *weights) {
  for (int j = 0; j < n; j++) // both: rows reached through pointers
    for (int i = 0; i < n; i++) rows[i][j] += 3 * weights[i];
}

/* The rows of two tables do not overlap. */
KERNEL void shared_row(int n, unsigned **to, unsigned **from) {
  for (int j = 0; j < n; j++) // both: rows reached through pointers
    for (int i = 0; i < n; i++) to[i][j] += 3 * from[j][i];
}

/* The planes of a flat array of rank 3 do not overlap. */
KERNEL void short_planes(int n, int pitch, int height, unsigned *v) {
  for (int x = 0; x < n; x++) // both: the rows of v do not overlap
    for (int y = 0; y < n; y++)
      for (int z = 0; z < n; z++) v[(z * height + y) * pitch + x] = 3 * v[(z * height + y) * pitch + x] + z;
}

/* Two pointers are a whole number of elements apart. */
struct triple {
  unsigned x, y, z;
};

KERNEL void ragged_end(int n, const struct triple *begin, const struct triple *end, unsigned v[restrict][SIDE]) {
  for (int i = 0; i < n; i++) { // both: a whole number of elements apart
    int j = 0;
    for (const struct triple *at = begin; at < end; at++) v[j++][i] += at->x;
  }
}

/* Each stride is a whole number of elements. flang addresses a contiguous assumed-shape array of rank 2 like this. */
KERNEL void stride_in_bytes(long n, long stride, unsigned *v) {
  for (long j = 0; j < n; j++) // both: each stride is a whole number of elements
    for (long i = 0; i < n; i++) v[(i * stride >> 2) + j] += 3 * i + j;
}

/* The same at rank 3, where flang adds multiples of the strides in a descriptor. */
KERNEL void strides_in_bytes(long n, const unsigned long *strides, unsigned *v) {
  for (long x = 0; x < n; x++) // both: each stride is a whole number of elements
    for (long y = 0; y < n; y++)
      for (long z = 0; z < n; z++) v[((long)(y * strides[0] + z * strides[1]) >> 2) + x] += 3 * y + z;
}

/* No size is beyond 2^44. */
KERNEL void far_range(long from, long to, unsigned v[][SIDE]) {
  for (long j = from; j < to; j++) // both: no size is beyond 2^44
    for (int i = 1; i < SIDE; i++) v[i][j - from] += 3 * v[i - 1][j - from] + j / 1000;
}

/* A product of sizes does not wrap around. Here it does, to a small number. */
KERNEL void wrapping_product(unsigned long n, unsigned long m, unsigned v[][SIDE]) {
  for (int j = 0; j < SIDE; j++) // both: wraps around
    for (unsigned long i = 0; i < n * m; i++) v[i][j] += 3 * i + j;
}

/* The shift is loaded ahead of the nest only if the original is sure to load it, whatever the data. */
KERNEL void shift_on_data(int n, int from, const int *shift, unsigned v[][SIDE], unsigned w[][SIDE]) {
  for (int j = 0; j < n; j++) // both: a size or pointer is read before the nest
    for (int i = 0; i < n; i++) {
      if (i >= from) v[i][j + *shift] += 3;
      if (w[j][i] & 1) v[i][j + *shift] *= 5;
    }
}

static unsigned *rows[SIDE], *others[SIDE];

DRIVER static void show(const char *call) {
  static unsigned state = 1;
  unsigned hash = 0;
  for (int i = 0; i < CELLS; i++) {
    hash = 31 * hash + a[i] + 3 * b[i];
    a[i] = (state = 1664525 * state + 1013904223) >> 8;
    b[i] = a[i] / 7;
  }
  for (int i = 0; i < SIDE; i++) rows[i] = a + i * SIDE, others[i] = b + i * SIDE;
  printf("%s %u\n", call, hash);
}

#define RUN(...) ((__VA_ARGS__), show(#__VA_ARGS__))

DRIVER int main(void) {
  void *v = a, *w = b;
  show("start");
  RUN(short_sum(30, 20, v, w));
  RUN(short_sum(30, 0, v, w));
  RUN(narrow_counter(8, 100, 50, v));
  RUN(narrow_counter(8, 100, 200, v));
  RUN(high_range(10, 50, v));
  RUN(high_range(0x80000010, 0x80000030, v));
  RUN(bound_passed(8, 99, v));
  RUN(bound_passed(8, 9, v));
  RUN(bound_behind(8, 99, v));
  RUN(bound_behind(8, 20, v));
  RUN(transpose(40, v, w));
  RUN(transpose(40, v, v));
  RUN(neighbouring_rows(40, 3, rows));
  RUN(repeated_row(40, rows));
  RUN(rows[31] = rows[4], repeated_row(40, rows));
  RUN(rows[31] = rows[4], neighbouring_rows(40, 3, rows));
  RUN(row_in_array(40, rows, b));
  RUN(row_in_array(40, rows, rows[17] + 5));
  RUN(shared_row(40, rows, others));
  RUN(others[9] = rows[22], shared_row(40, rows, others));
  RUN(short_planes(12, 13, 12, a));
  RUN(short_planes(12, 13, 11, a));
  RUN(ragged_end(40, w, (void *)(b + 60), v));
  RUN(ragged_end(40, w, (void *)(b + 61), v));
  RUN(stride_in_bytes(30, 128, a));
  RUN(stride_in_bytes(30, 130, a));
  RUN(strides_in_bytes(10, (unsigned long[]){48, 600}, a));
  RUN(strides_in_bytes(10, (unsigned long[]){50, 600}, a));
  RUN(strides_in_bytes(10, (unsigned long[]){48, 601}, a));
  RUN(far_range((1L << 44) - 40, 1L << 44, v));
  RUN(far_range((1L << 44) - 40, (1L << 44) + 1, v));
  RUN(far_range(-(1L << 44) - 1, -(1L << 44) + 40, v));
  RUN(wrapping_product(5, 7, v));
  RUN(wrapping_product(2097154, 8796084633608, v)); /* 2^64 + 16 */
  RUN(shift_on_data(40, 39, (int[]){2}, v, w));
  RUN(shift_on_data(40, 40, (int[]){2}, v, w));
  return 0;
}
