/* Jacobi steps for Poisson's equation on n x m inner points, back and forth between two planes. */
void NEST(int n, int m, int steps, const double *f, const void *none, double *u, double *v)
{
    int w = m + 2;
    for (int step = 0; step < steps; step++) {
        for (int y = 1; y <= n; y++)
            for (int x = 1; x <= m; x++)
                v[y * w + x] = 0.25 * (u[(y - 1) * w + x] + u[(y + 1) * w + x] + u[y * w + x - 1] + u[y * w + x + 1]) +
                               f[y * w + x];
        for (int y = 1; y <= n; y++)
            for (int x = 1; x <= m; x++)
                u[y * w + x] = 0.25 * (v[(y - 1) * w + x] + v[(y + 1) * w + x] + v[y * w + x - 1] + v[y * w + x + 1]) +
                               f[y * w + x];
    }
}
