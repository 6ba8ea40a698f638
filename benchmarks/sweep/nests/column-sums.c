/* The weighted sum of each column, walking down the columns. */
void NEST(int n, int m, int unused, const float *table, const float *weight, float *total, void *spare)
{
    for (int j = 0; j < m; j++) {
        total[j] = 0;
        for (int i = 0; i < n; i++)
            total[j] += weight[i] * table[i * m + j];
    }
}
