/* A nest that a GPU would do far faster, called as often and at the size that the arguments say. */
#include "nests.h"

NEST void fractions(int n, int steps, const double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < steps; k++) c[i * n + j] = a[i * n + j] + 1 / (3 + c[i * n + j]);
}

__attribute__((optnone)) int main(int count, char **arguments) {
  int calls = atoi(arguments[1]), n = atoi(arguments[2]);
  double *a = doubles(n * n), *c = doubles(n * n);
  for (int call = 0; call < calls; call++) fractions(n, opaque(n), a, c);
  print_hash("c", c, n * n * sizeof *c);
}
