/* C += A B with a unit-stride inner loop, which the plain build vectorizes. */
void NEST(int n, int m, int depth, const double *a, const double *b, double *c, void *spare)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[i * depth + k] * b[k * m + j];
}
