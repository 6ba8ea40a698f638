/* Nests whose two versions agree, though not always in a way that comparing bytes would show. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
enum { N = 45 };
struct point { char tag; float weight; } __attribute__((packed));
static double a[N][N], b[N][N], c[N][N], copy[N][N], *rows[N];
static struct point points[N][N];

KERNEL void product(int n, double (*z)[N], double (*x)[N], double (*y)[N]) {
  for (int i = 0; i < n; i++) // runs
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += x[i][k] * y[k][j];
      z[i][j] = sum;
    }
}

KERNEL void overwritten_and_copied(int n, double (*restrict z)[N], double (*restrict w)[N], double (*restrict x)[N]) {
  for (int i = 0; i < n; i++) { // runs
    memset(z[i], 0, n * sizeof(double));
    for (int j = 0; j < i; j++) z[i][j] += x[j][i] * x[i][j];
    memcpy(w[i], z[i], n * sizeof(double));
  }
}

KERNEL void cancelling(int n, double *z, double (*x)[N]) {
#pragma clang fp reassociate(on) contract(fast)
  for (int i = 0; i < n; i++) { // runs
    double sum = 0;
    for (int j = 0; j < n; j++) sum += x[i][j] * 1e9 + x[j][i];
    for (int j = 0; j < n; j++) sum -= x[i][n - 1 - j] * 1e9;
    z[i] = sum;
  }
}

KERNEL void some_rows(int n, double **z, double (*x)[N]) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) z[i][j] = x[i][j] > 0.5 ? sqrt(0.6 - x[i][j]) : z[i][j];
}

KERNEL void unaligned_cells_of_a_global(int n) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++)
      if (a[i][j] < 0.5) points[i][j].weight += (float)a[i][j];
}

typedef float pair __attribute__((vector_size(8)));
static pair pairs[N][N];

KERNEL void stored_as_vectors(int n, pair (*z)[N], double (*x)[N]) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) z[i][j] += (pair){x[i][j], x[j][i]};
}

KERNEL int place_of_least(int n, int m, double (*x)[N], double *least) {
  double best = INFINITY, last;
  int place = -1;
  for (int i = 0; i < n; i++) // runs
    for (int j = 0; j < m - i; j++) {
      last = x[j][i];
      if (last < best) best = last, place = i * N + j;
    }
  *least = n > 0 && m > 0 ? best + last : 0;
  return place;
}

/* Two callers share an array, and write alternate columns. */
KERNEL void *alternate_columns(void *parity) {
  for (int j = (int)(long)parity; j < N; j += 2) // runs
    for (int i = 1; i < N; i++) copy[i][j] += copy[i - 1][j] * 0.25;
  return NULL;
}

__attribute__((optnone)) static void *repeatedly(void *parity) {
  for (int round = 0; round < 30; round++) alternate_columns(parity);
  return NULL;
}

__attribute__((optnone)) static void print(double (*x)[N]) {
  double sum = 0;
  for (int i = 0; i < N * N; i++) sum += isnan(x[i / N][i % N]) ? 1 : x[i / N][i % N] * (i % 7);
  printf("%a\n", sum);
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = i * 37 % 101 / 101.0, b[i / N][i % N] = i * 53 % 89 / 89.0;
  for (int i = 0; i < N; i++) rows[i] = c[i * 7 % N];
  double sums[N], least;
  cancelling(N, sums, a);
  printf("%.2f\n", sums[3]);
  int place = place_of_least(N, N, a, &least);
  printf("%d %a\n", place, least);
  printf("%d\n", place_of_least(N, 0, a, &least));
  unaligned_cells_of_a_global(N);
  printf("%a\n", points[3][0].weight);
  errno = 0;
  some_rows(N, rows, a);
  printf("%d\n", errno), print(c);
  a[2][3] = nan("1"), a[3][2] = -nan("2"), b[3][5] = nan("3");
  product(N, c, a, b), print(c);
  overwritten_and_copied(N, c, copy, a), print(copy);
  stored_as_vectors(N, pairs, a), printf("%a\n", pairs[4][5][1]);
  pthread_t other;
  pthread_create(&other, NULL, repeatedly, (void *)1);
  repeatedly(NULL);
  pthread_join(other, NULL);
  print(copy);
}
