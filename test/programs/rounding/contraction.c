// Sums of products, of which -ffp-contract=fast lets the back end fuse any that shares a block with its sum.
#include <stdio.h>
#include <string.h>

enum { N = 67 };
static double a[N * N], b[N * N], c[N * N], d[N * N];
static volatile int size = N;
#define NEST(name) __attribute__((noinline)) void name(int n, double alpha, double beta, const double *a, const double *b, double *c, double *d)

NEST(scaled_product) {
  for (int i = 0; i < n; i++) // two products
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = alpha * sum + beta * c[i * n + j];
    }
}

// b[j] * alpha is rounded, because it is computed in front of the inner loop.
NEST(hoisted) {
  for (int j = 0; j < n; j++) { // hoisted
    double offset = b[j] * alpha;
    for (int i = 0; i < n; i++) c[i * n + j] = a[i * n + j] - offset;
  }
}

// The product is rounded, because it is stored too.
NEST(shared) {
  for (int j = 0; j < n; j++) // shared
    for (int i = 0; i < n; i++) {
      double product = a[i * n + j] * b[i * n + j];
      d[i * n + j] = product;
      c[i * n + j] += product;
    }
}

// A pack of alpha * a[i][k] would round the product.
NEST(packed) {
  for (int i = 0; i < n; i++) // packed
    for (int j = 0; j < n; j++) {
      double sum = c[i * n + j];
      for (int k = 0; k < n; k++) sum += (b[k * n + j] - alpha * a[i * n + k]) / 3;
      c[i * n + j] = sum;
    }
}

static void report(const double *values) {
  unsigned long hash = 0, bits;
  for (int i = 0; i < N * N; i++) memcpy(&bits, values + i, 8), hash = hash * 31 + bits;
  printf("%016lx\n", hash);
}

int main(void) {
  void (*const nests[])(int, double, double, const double *, const double *, double *, double *) = {scaled_product, hoisted, shared, packed};
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < N * N; i++) a[i] = (i * 37 % 101 - 50) / 97.0, b[i] = 1.0 / (i % 89 + 3), c[i] = (i % 13) / 7.0;
    nests[k](size, 0.7, 1.3, a, b, c, d), report(c);
    // The arrays overlap, so the original loops run.
    nests[k](size, 0.7, 1.3, a, b, a, d), report(a);
  }
}
