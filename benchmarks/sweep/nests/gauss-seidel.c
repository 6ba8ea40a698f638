/* One relaxation sweep in place over n x m inner points. */
void NEST(int n, int m, int unused, const double *f, const void *none, double *u, void *spare)
{
    int w = m + 2;
    for (int y = 1; y <= n; y++)
        for (int x = 1; x <= m; x++)
            u[y * w + x] = 0.25 * (u[(y - 1) * w + x] + u[(y + 1) * w + x] + u[y * w + x + 1] + u[y * w + x - 1]) +
                           f[y * w + x];
}
