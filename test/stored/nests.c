/* The nests of the stored files. A change to them orphans those files. */

void product(int n, double *restrict c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void skipping(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double factor = a[i * n + k];
      if (factor != 0)
        for (int j = 0; j < n; j++) c[i * n + j] += factor * b[k * n + j];
    }
}

void mixed(int n, double *c, const float *x, const int *w) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i * n + j] += x[i * n + j] * (double)w[i];
}

void scaled(int n, double *c, const double *a, const double *b, double alpha, double beta) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = alpha * sum;
    }
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) c[i * n + j] += beta * c[(i - 1) * n + j];
}

/* With EDITED, this is what the stored file with an edited access makes of it. */
void weighted(int n, double *c, const double *a, const double *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
#ifdef EDITED
      c[i * n + j] += a[i * n + j] * b[j];
#else
      c[i * n + j] += a[i * n + j] * b[i];
#endif
}
