/* Serial loops that stay on the host: time steps, a wavefront and pivots. */
#include "../nests.h"
#include <math.h>

NEST void jacobi(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
  }
}

NEST void in_place(int steps, int n, double a[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4.5;
}

NEST void cholesky(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++) a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
}

NEST void all_pairs(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] = d[i][j] < (d[i][k] ^ d[k][j]) ? d[i][j] : d[i][k] ^ d[k][j];
}

SUPPORT void add_to_diagonal(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) a[i][i] += n;
}

int main(void) {
  int n = opaque(75);
  double(*a)[n] = doubles(n * n), (*b)[n] = doubles(n * n);
  jacobi(opaque(100), n, a, b);
  print_hash("jacobi", a, n * n * sizeof **a);
  in_place(opaque(9), n, b);
  print_hash("in place", b, n * n * sizeof **b);
  int(*d)[n] = ints(n * n);
  all_pairs(n, d);
  print_hash("all pairs", d, n * n * sizeof **d);
  add_to_diagonal(n, a);
  cholesky(n, a);
  print_hash("cholesky", a, n * n * sizeof **a);
}
