/* Arrays that are no dense boxes. Every page that the loops do not need is unreadable, or at least unwritable. */
#include "../nests.h"
#include <sys/mman.h>

enum { page = 4096, row = page / sizeof(double) };

NEST void rows(int n, double **from, double **to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) to[i][j] = 2 * from[i][j] + from[j][j];
}

NEST void even_rows(int n, int m, double a[][row]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[2 * i][j] = a[2 * i][j] * 3 + j;
}

NEST void where_positive(int n, int m, const double a[][row], double b[][row]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i][j] > 0) b[i][j] = a[i][j] / 3;
}

NEST void look_up(int n, const uint8_t *keys, const float *table, float *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i * n + j] = table[keys[i * n + j]] + out[i * n + j];
}

NEST double last_sum(int n, const double *a, double *sums) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum = 0;
    for (int j = 0; j < n; j++) sum += a[j * n + i];
    sums[i] = sum * sum;
  }
  return sum;
}

SUPPORT void *pages(int count) {
  void *cells = mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memcpy(cells, doubles(count * row), count * page);
}

/* Row i has i + 1 cells, and ends where an unreadable page begins. */
SUPPORT double **triangle(int n) {
  double **table = malloc(n * sizeof *table), (*cells)[row] = pages(2 * n);
  for (int i = 0; i < n; i++) {
    table[i] = cells[2 * i + 1] - (i + 1);
    mprotect(cells[2 * i + 1], page, PROT_NONE);
  }
  return table;
}

__attribute__((optnone)) int main(void) {
  int n = opaque(150);
  double **to = triangle(n);
  rows(n, triangle(n), to);
  for (int i = 0; i < n; i += 7) print_hash("row", to[i], (i + 1) * sizeof **to);

  double(*a)[row] = pages(2 * n);
  for (int i = 0; i < n; i++) mprotect(a[2 * i + 1], page, PROT_NONE);
  even_rows(n, 100, a);
  for (int i = 0; i < n; i += 7) print_hash("even", a[2 * i], page);

  double(*signs)[row] = pages(n), (*b)[row] = pages(n);
  memset(signs[5], 0, page);
  mprotect(b[5], page, PROT_READ);
  where_positive(n, row, signs, b);
  print_hash("positive", b, n * page);

  float *out = floats(n * n);
  look_up(n, bytes(n * n), floats(256), out);
  print_hash("table", out, n * n * sizeof *out);
  double *sums = doubles(n);
  printf("%a\n", last_sum(n, doubles(n * n), sums));
  print_hash("sums", sums, n * sizeof *sums);
}
