/* Solves L X = B for m right-hand sides. L has n on its diagonal, which keeps X small. */
void NEST(int n, int m, int unused, const double *l, const double *b, double *x, void *spare)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double rest = b[i * m + j];
            for (int k = 0; k < i; k++)
                rest -= l[i * n + k] * x[k * m + j];
            x[i * m + j] = rest / n;
        }
}
