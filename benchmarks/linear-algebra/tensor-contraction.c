/* Contracts the middle index of a tensor of rank 3 with a matrix. */
#include "../benchmark.h"

KERNEL void contract(int n, int m, int p, int q, double tensor[n][m][p], double matrix[q][m], double result[n][q][p])
{
    for (int a = 0; a < n; a++)
        for (int b = 0; b < q; b++)
            for (int c = 0; c < p; c++) {
                result[a][b][c] = 0;
                for (int k = 0; k < m; k++)
                    result[a][b][c] += matrix[b][k] * tensor[a][k][c];
            }
}

int main(void)
{
    int n = at_run_time(90), m = at_run_time(170), p = at_run_time(180), q = at_run_time(150);
    void *tensor = random_doubles(n * m * p), *matrix = random_doubles(q * m), *result = random_doubles(n * q * p);
    TIMED(contract(n, m, p, q, tensor, matrix, result));
    WORK(double, .points = 1.0 * n * m * p * q, .multiply_adds = 1, .read = 1.0 * n * m * p + q * m,
         .written = 1.0 * n * q * p);
    print_hash(result, sizeof(double), n * q * p);
}
