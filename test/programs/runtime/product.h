// Checked calls of the product, for programs that are compiled without Hedron.
typedef void Multiply(int n, const double *a, const double *b, double *c);
Multiply multiply;

enum { most = 200 };
typedef struct {
  double a[most * most], b[most * most], c[most * most];
} Matrices;

/// `a` is `seed` times the identity, so the product is `seed` times `b`.
static int is_right(Multiply *run, Matrices *m, int n, int seed) {
  for (int i = 0; i < n * n; i++) m->a[i] = i % (n + 1) ? 0 : seed, m->b[i] = i + seed, m->c[i] = -1;
  run(n, m->a, m->b, m->c);
  for (int i = 0; i < n * n; i++)
    if (m->c[i] != (double)seed * (i + seed)) return 0;
  return 1;
}
