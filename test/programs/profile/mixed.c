// Nests that fare differently. The argument is the order of the product.
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))

APART void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) // product
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

APART void count(int rows, int columns, const unsigned char *keys, unsigned *bins) {
  for (int i = 0; i < rows; i++) // histogram
    for (int j = 0; j < columns; j++) bins[keys[j] ^ (i & 1)] += j;
}

APART void smooth(int n, const double *from, double *to) {
  for (int j = 0; j < n; j++) // overlapping
    for (int i = 0; i < n; i++) to[i * n + j] = from[i * n + j] * 0.5 + 1;
}

APART void unused(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++) // unused
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int words, char **word) {
  int n = words > 1 ? atoi(word[1]) : 200;
  double *a = calloc(n * n + 1, 8), *b = calloc(n * n, 8), *c = calloc(n * n, 8);
  static unsigned char keys[1000];
  static unsigned bins[256];
  for (int i = 0; i < n * n; i++) a[i] = 1.0 / (1 + i % 7), b[i] = 1.0 / (1 + i % 5);
  for (int round = 0; round < 150; round++) {
    multiply(n, a, b, c);
    count(1500, 1000, keys, bins);
    smooth(n, a, a + 1);
  }
  if (words > 2) unused(n, calloc(n * n, 4), calloc(n * n, 4), calloc(n * n, 4));
  printf("%a %a %u\n", c[n * n - 1], a[n], bins[0]);
}
