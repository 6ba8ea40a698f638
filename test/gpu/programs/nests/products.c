/* Sums whose operands go through shared memory, with many blocks and with partial ones on every side. */
#include "../nests.h"

NEST void product(int m, int n, int p, const double *a, const double *b, double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

NEST void lower_triangle(int n, int p, float alpha, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j <= i; j++) c[i * n + j] += alpha * a[i * p + k] * b[j * p + k] + b[i * p + k] * a[j * p + k];
}

NEST void batched(int count, int n, const uint8_t *a, const uint8_t *b, int *c) {
  for (int t = 0; t < count; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[(t * n + i) * n + j] += a[(t * n + i) * n + k] * b[k * n + j];
}

int main(void) {
  int m = opaque(451), n = opaque(389), p = opaque(83), side = opaque(70);
  double *c = doubles(m * n);
  product(m, n, p, doubles(m * p), doubles(p * n), c);
  print_hash("product", c, m * n * sizeof *c);
  float *lower = floats(n * n);
  lower_triangle(n, p, 0.3f, floats(n * p), floats(n * p), lower);
  print_hash("triangle", lower, n * n * sizeof *lower);
  int *sums = ints(3 * side * side);
  batched(opaque(3), side, bytes(3 * side * side), bytes(side * side), sums);
  print_hash("batched", sums, 3 * side * side * sizeof *sums);
}
