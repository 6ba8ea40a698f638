/* Approaches the dominant eigenvector by repeated matrix-vector products. */
#include "../benchmark.h"

KERNEL void power_iteration(int n, int steps, double a[n][n], double x[n], double y[n])
{
    for (int step = 0; step < steps; step++) {
        double squares = 0;
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int j = 0; j < n; j++)
                sum += a[i][j] * x[j];
            y[i] = sum;
            squares += sum * sum;
        }
        double length = sqrt(squares);
        for (int i = 0; i < n; i++)
            x[i] = y[i] / length;
    }
}

int main(void)
{
    int n = at_run_time(900), steps = at_run_time(400);
    void *a = dominant_matrix(n), *x = random_doubles(n), *y = random_doubles(n);
    TIMED(power_iteration(n, steps, a, x, y));
    WORK(double, .points = 1.0 * steps * n * n, .multiply_adds = 1, .read = 1.0 * n * n, .passes = steps);
    print_hash(x, sizeof(double), n);
}
