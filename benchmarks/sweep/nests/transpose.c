/* C = A' + B. */
void NEST(int n, int m, int unused, const double *a, const double *b, double *c, void *spare)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            c[i * m + j] = a[j * n + i] + b[i * m + j];
}
