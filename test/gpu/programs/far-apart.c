/* A nest that reads two short stretches of one array, as far apart as the first argument says. */
#include "nests.h"

NEST void outer_product(int n, long gap, const double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = a[j] * a[i + gap];
}

__attribute__((optnone)) int main(int count, char **arguments) {
  int n = opaque(128);
  long gap = atol(arguments[1]);
  double *a = malloc((gap + n) * sizeof *a), *c = doubles(n * n);
  memcpy(a, doubles(n), n * sizeof *a), memcpy(a + gap, doubles(n), n * sizeof *a);
  outer_product(n, gap, a, c);
  print_hash("c", c, n * n * sizeof *c);
}
