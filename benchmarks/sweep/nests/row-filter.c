/* A recursive filter along each row. */
void NEST(int n, int m, int unused, const float *x, const float *decay, float *y, void *spare)
{
    for (int i = 0; i < n; i++) {
        y[i * m] = x[i * m];
        for (int j = 1; j < m; j++)
            y[i * m + j] = x[i * m + j] + decay[i] * y[i * m + j - 1];
    }
}
