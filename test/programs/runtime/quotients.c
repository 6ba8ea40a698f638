#ifndef REAL
#define REAL double
#endif

void divide(int n, const REAL *restrict a, const REAL *restrict b, REAL *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = a[i * n + j] / b[i * n + j];
}
