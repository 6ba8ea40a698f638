/* C = A B' in single precision: each cell is one chain of additions. */
void NEST(int n, int m, int depth, const float *a, const float *b, float *c, void *spare)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 0;
            for (int k = 0; k < depth; k++)
                sum += a[i * depth + k] * b[j * depth + k];
            c[i * m + j] = sum;
        }
}
