/*
 * Nests that overwrite, through a row pointer, what a search of the guard would follow or stop at. A comment on a
 * nest's first line says which versions of it run.
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
enum { N = 300 };

static jmp_buf recovery;
KERNEL __attribute__((noreturn)) static void fail(void) { longjmp(recovery, 1); }

/* Step k sets the pointer that step k + 1 reads through, which is null on entry. */
KERNEL void checked_through_row(int n, int m, double **w, double ***to, double **from) {
  for (int k = 0; k < n; k++) {
    if (w[k][0] < 0) fail();
    for (int j = 0; j < m; j++) to[j][k] = from[j * n + k];
  }
}

KERNEL void skipped_through_row(int n, int m, double **w, double ***to, double **from) {
  for (int k = 0; k < n; k++)
    if (w[k][0] >= 0)
      for (int j = 0; j < m; j++) to[j][k] = from[j * n + k];
}

/* The first step makes the second check fail, and `at` ends there. */
KERNEL void check_made_to_fail(int n, int m, const int *at, int **r, const int *x) {
  for (int k = 0; k < n; k++) {
    if (at[k] < 0) fail();
    for (int j = 0; j < m; j++) r[j][k] = x[j * n + k] - 1;
  }
}

KERNEL void row_check_made_to_fail(int n, int m, int **at, int *y, const int *x) {
  for (int k = 0; k < n; k++) {
    if (at[0][k] < 0) fail();
    for (int j = 0; j < m; j++) y[j * n + k] = x[j * n + k] - 1;
  }
}

/* No store of a real changes an integer. */
KERNEL void check_of_another_type(int n, int m, const int *at, double **r, const int *x) {
  for (int k = 0; k < n; k++) { // new
    if (at[k] < 0) fail();
    for (int j = 0; j < m; j++) r[j][k] = x[j * n + k] - 1;
  }
}

/* Each step sets the pointer to the next step's factor, as the bits of a complex number. */
KERNEL void factor_through_row(int n, int m, _Complex float **w, _Complex float **to, const _Complex float *from,
                               _Complex float **out) {
  for (int k = 0; k < n; k++) // both: rows reached through pointers
    for (int j = 0; j < m; j++) {
      out[j][k] = w[k][0] * w[k][0];
      to[j][k] = from[k];
    }
}

/* Zeros, up to a page that cannot be read. */
static int *before_fence(size_t count) {
  size_t page = getpagesize(), bytes = (count * sizeof(int) + page - 1) / page * page;
  char *start = mmap(0, bytes + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + bytes, page, PROT_NONE);
  return (int *)(start + bytes) - count;
}

__attribute__((optnone, noinline)) int main(void) {
  static double one = 1, *from[N * N], **to[N], *reals[N];
  static int x[N * N], *r[N];
  for (int i = 0; i < N * N; i++) from[i] = &one;
  for (int j = 0; j < N; j++) to[j] = calloc(N, sizeof(double *)), r[j] = calloc(N, sizeof(int));
  for (int j = 0; j < N; j++) reals[j] = calloc(N, sizeof(double));
  for (int isChecked = 0; isChecked < 2; isChecked++) {
    double **w = calloc(N + 1, sizeof *w);
    w[0] = &one, to[0] = w + 1;
    (isChecked ? checked_through_row : skipped_through_row)(N, N, w, to, from);
    printf("%a\n", w[N][0]);
  }

  int *at = before_fence(2);
  r[0] = at + 1;
  if (!setjmp(recovery)) check_made_to_fail(N, N, at, r, x);
  printf("%d %d\n", at[1], r[1][1]);
  at = before_fence(2);
  if (!setjmp(recovery)) row_check_made_to_fail(N, 1, &at, at + 1, x);
  printf("%d\n", at[1]);

  static _Complex float factor = 2, *factors[N + 1], *rows[N], *out[N];
  static union { _Complex float bits, *pointer; } pointers[N];
  for (int j = 0; j < N; j++) rows[j] = calloc(N, sizeof factor), out[j] = calloc(N, sizeof factor);
  for (int k = 0; k < N; k++) factors[k] = pointers[k].pointer = &factor;
  factor_through_row(N, N, factors, rows, &pointers->bits, out);
  for (int k = 1; k < N; k++) factors[k] = 0;
  rows[0] = (_Complex float *)(factors + 1);
  factor_through_row(N, N, factors, rows, &pointers->bits, out);
  printf("%a\n", __real__ out[N - 1][N - 1]);

  check_of_another_type(N, N, x, reals, x);
  printf("%a\n", reals[N - 1][N - 1]);
}
