// A nest that is worth threads, and whose calls show who runs it.
__attribute__((const)) double log(double);

void logarithms(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = log(a[i * n + j]);
}
