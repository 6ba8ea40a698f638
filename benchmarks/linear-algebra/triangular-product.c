/* The product of two lower triangular matrices, which is lower triangular again. */
#include "../benchmark.h"

KERNEL void triangular_product(int n, double a[n][n], double b[n][n], double c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int k = j; k <= i; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

int main(void)
{
    int n = at_run_time(1300);
    void *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
    TIMED(triangular_product(n, a, b, c));
    WORK(double, .points = n * (n + 1.0) * (n + 2) / 6, .multiply_adds = 1, .read = 1.0 * n * n,
         .written = 0.5 * n * n);
    print_hash(c, sizeof(double), n * n);
}
