/* y = A x. */
void NEST(int n, int m, int unused, const double *a, const double *x, double *y, void *spare)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < m; j++)
            sum += a[i * m + j] * x[j];
        y[i] = sum;
    }
}
