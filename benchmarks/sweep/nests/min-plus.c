/* The min-plus product of integer matrices, which the plain build vectorizes. */
void NEST(int n, int m, int depth, const int *a, const int *b, int *c, void *spare)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < m; j++) {
                int length = a[i * depth + k] + b[k * m + j];
                c[i * m + j] = length < c[i * m + j] ? length : c[i * m + j];
            }
}
