/*
 * Memory that a nest reads, in each of its roles, is then overwritten: often with another type, which C allows for
 * allocated memory. Each kernel is called with separate blocks and with shared ones. Marked like modelling.c.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define DRIVER __attribute__((optnone, noinline))
enum { N = 24, CELLS = N * N };

/* Only a condition reads it. */
KERNEL void skip_by_condition(int n, const double *open, const double *a, double *c) {
  for (int i = 0; i < n; i++) // both: do not overlap
    for (int k = 0; k < n; k++)
      if (open[i * n + k] > 0)
        for (int j = 0; j < n; j++) c[i * n + j] -= a[k * n + j];
}

KERNEL void skip_by_rows(int n, double **open, const double *a, double *c) {
  for (int i = 0; i < n; i++) // both: the rows reached through pointers
    for (int k = 0; k < n; k++)
      if (open[i][k] > 0)
        for (int j = 0; j < n; j++) c[i * n + j] -= a[k * n + j];
}

/* The statements read one row of it, and the condition reads others. */
KERNEL void skip_by_other_cells(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++) // both: do not overlap
    for (int k = 0; k < n; k++)
      if (a[(i + 1) * n + k] > 0)
        for (int j = 0; j < n; j++) c[i * n + j] -= 40 * a[j];
}

/* It is read as int, and later written as float. */
KERNEL void convert(int n, const int *from, float *to) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) to[i * n + j] = from[i * n + j] * 0.5f;
}

/* It is written as int, and later as float. */
KERNEL void fill_twice(int n, int *first, float *second) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) first[i * n + j] = i + j, second[i * n + j] = i - j;
}

/* It holds row pointers. */
KERNEL void rows_then_sums(int n, float **rows, double *sums) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) sums[i * 2 * N + j] = rows[j][i];
}

/* It is a table, read at addresses that no type bounds. */
KERNEL void look_up(int n, const long *at, const int *table, float *to) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) to[i * n + j] = table[at[i * n + j]];
}

KERNEL void look_up_rows(int n, const short *at, const int *table, float *to) {
  for (int j = 0; j < n; j++) // both: do not overlap
    for (int i = 0; i < n; i++) to[i * n + j] = table[at[i] * n + j];
}

/* The subscript waits in a temporary. */
KERNEL void look_up_buckets(int n, int width, const long *at, const int *table, float *to) {
  for (int j = 0; j < n; j++) { // both: do not overlap
    long bucket = at[j] / width;
    for (int i = 0; i < n; i++) to[i * n + j] = table[i * n + bucket];
  }
}

/* The subscripts that the condition rules out would reach the result. */
KERNEL void look_up_some(int n, const long *at, const int *table, float *to) {
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++)
      if (at[i * n + j] < CELLS) to[i * n + j] = table[at[i * n + j]];
}

/* The type of the subscript reaches far beyond this table, and over the result. */
KERNEL void look_up_short(int n, const unsigned short *at, const int *table, float *to) {
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++) to[i * n + j] = table[at[i * n + j]];
}

/* The pointers of the rows that no cell needs do not exist. */
KERNEL void some_rows(int n, const short *needed, int **rows, float *to) {
  for (int j = 0; j < n; j++) // both: the rows reached through pointers
    for (int i = 0; i < n; i++)
      if (needed[i * n + j]) to[i * n + j] = rows[i][j];
}

/* Fields of different types take turns in memory. */
struct record { short counts[N]; double weights[N]; };

KERNEL void weigh(int n, int m, struct record *records) {
  for (int j = 0; j < m; j++) // new
    for (int i = 0; i < n; i++) records[i].weights[j] = records[i].counts[j] * 0.25;
}

struct row { float *cells; double sum; };

KERNEL void sum_rows(int n, struct row *rows) {
  for (int j = 0; j < n; j++) // new
    for (int i = 0; i < n; i++) rows[i].sum += rows[i].cells[j];
}

/* A size is loaded before any store can change its type. */
KERNEL void sized(const int *n, float *to) {
  for (int j = 0; j < *n; j++) // new
    for (int i = 0; i < *n; i++) to[i * N + j] = i - j;
}

static char *block;
enum { PART = 16 * CELLS, PARTS = 4 };

DRIVER static void *part(int k) { return block + k * PART; }

#define FILL(T, k, value) for (int c = 0; c < 2 * CELLS; c++) ((T *)part(k))[c] = value

DRIVER static void show(int k) {
  unsigned long hash = 0;
  for (int c = 0; c < PART; c++) hash = 31 * hash + ((unsigned char *)part(k))[c];
  printf("%016lx\n", hash);
}

DRIVER static void conditions(int out) {
  double *rows[N];
  FILL(double, 0, 30 + c % 7); FILL(double, 1, 1 + c % 3); FILL(double, 2, 30 + c % 5);
  skip_by_condition(N, part(0), part(1), part(out)), show(out);
  FILL(double, 0, 30 + c % 7);
  for (int i = 0; i < N; i++) rows[i] = (double *)part(0) + i * N;
  skip_by_rows(N, rows, part(1), part(out)), show(out);
  FILL(double, 0, 30 + c % 7);
  skip_by_other_cells(N, part(0), (double *)part(out) + N), show(out);
}

/* In shared memory, each result lands on a cell that the nest has read a column earlier. */
DRIVER static void types(int out) {
  float *result = (float *)part(out) + N - 1;
  FILL(int, 0, c % 11);
  convert(N, part(0), result), show(out);
  fill_twice(N, part(0), result), show(out);
  FILL(int, 0, c % 11); FILL(long, 1, c);
  look_up(N, part(1), part(0), result), show(out);
  FILL(int, 0, c % 11); FILL(short, 1, c);
  look_up_rows(N, part(1), part(0), result), show(out);
  FILL(int, 0, c % 11); FILL(long, 1, 3 * c);
  look_up_buckets(N, 3, part(1), part(0), result), show(out);
  FILL(int, 0, c % 11); FILL(short, 1, c < CELLS / 2 && c / N != 3);
  int **rows = malloc(N / 2 * sizeof *rows);
  for (int i = 0; i < N / 2; i++) rows[i] = (int *)part(0) + i * N;
  some_rows(N, part(1), rows, result), show(out);
  free(rows);
  FILL(float, 1, c % 13);
  for (int j = 0; j < N; j++) ((float **)part(0))[j] = (float *)part(1) + j * N;
  rows_then_sums(N, part(0), (double *)part(out) - 1);
  memset((float **)part(0) + N - 1, 0, sizeof(float *)), show(out);
}

DRIVER int main(void) {
  char *all = calloc(PARTS + 1, PART);
  block = all + PART;
  for (int out = 2; out >= 0; out -= 2) conditions(out), types(out), memset(block, 0, PARTS * PART);
  FILL(int, 0, c % 11); FILL(long, 1, c % 3 ? c % CELLS : PART / 2 + c);
  look_up_some(N, part(1), part(0), part(2)), show(2);
  FILL(unsigned short, 1, c % 100);
  look_up_short(N, part(1), part(0), part(2)), show(2);
  FILL(short, 0, c % 9);
  weigh(N, N, part(0)), show(0);
  FILL(float, 1, c % 13);
  struct row rows[N];
  for (int i = 0; i < N; i++) rows[i] = (struct row){(float *)part(1) + (i * 7 % N) * N, i};
  sum_rows(N, rows);
  printf("%a %a\n", rows[1].sum, rows[N - 1].sum);
  sized(&(int){N}, part(3)), show(3);
  free(all);
}
