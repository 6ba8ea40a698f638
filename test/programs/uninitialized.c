/* Sizes, pointers and data that are uninitialized where the nest does not use them. With -DFAULT=n, it uses one. */
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
#define DRIVER __attribute__((optnone, noinline))
#ifndef FAULT
#define FAULT 0
#endif
enum { N = 24 };

struct job { int rows, columns, has_border, border, pitch; float *weights; };

/* The border's width and the weights are set only if there is a border. */
KERNEL void scale(const struct job job[static restrict 1], float (*restrict a)[N]) {
  for (int j = 0; j < job->columns; j++) // runs
    for (int i = 0; i < job->rows; i++) {
      a[i][j] *= 2;
      if (i >= job->rows - job->has_border)
        for (int k = 0; k < job->border; k++) a[i][j] += a[k][j];
    }
}

/* LLVM loads the pitch and the pointer ahead of the condition. */
KERNEL void weigh(int n, int from, const struct job job[static restrict 1], float (*a)[N]) {
  const float *weights = job->weights;
  int pitch = job->pitch;
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) {
      a[i][j] += 1;
      if (i >= from) a[i][j] *= weights[(long)j * pitch + i];
    }
}

KERNEL void skip(int n, const float (*restrict open)[N], float (*restrict a)[N]) {
  for (int i = 0; i < n; i++) // runs
    for (int k = 0; k < n; k++)
      if (open[i][k] > 0)
        for (int j = 0; j < n; j++) a[i][j] += open[k][j];
}

/* Copying uninitialized cells is no fault. */
KERNEL void transpose(int n, const float (*restrict from)[N], float (*restrict to)[N]) {
  for (int i = 0; i < n; i++) // runs
    for (int j = 0; j < n; j++) to[j][i] = from[i][j];
}

DRIVER static void *matrix(int cells) {
  float *all = malloc(N * N * sizeof *all);
  for (int c = 0; c < cells; c++) all[c] = 1 + c % 5;
  return all;
}

DRIVER int main(void) {
  float (*a)[N] = matrix(N * N), (*full)[N] = matrix(N * N), (*part)[N] = matrix(N * N / 2);
  struct job *plain = malloc(sizeof *plain), bordered = {N, N, 1, 3, N, *full};
  plain->columns = N, plain->has_border = 0;
  if (FAULT != 1) plain->rows = N;
  scale(&bordered, a), scale(plain, a);
  weigh(N, 3, &bordered, a), weigh(N, N, plain, a);
  skip(N, FAULT == 2 ? part : full, a);
  transpose(N, part, full);
  printf("%a %a %a\n", a[0][1], a[N - 1][N - 1], full[N - 1][1]);
}
