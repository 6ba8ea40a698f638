/* Descends on |A x - b|^2. The residual and the gradient read the same matrix, so one pass can serve both. */
#include "../benchmark.h"

KERNEL void descend(int steps, int rows, int columns, double a[rows][columns], const double *b, double *x,
                    double *residual, double *gradient)
{
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < rows; i++) {
            residual[i] = -b[i];
            for (int j = 0; j < columns; j++)
                residual[i] += a[i][j] * x[j];
        }
        for (int j = 0; j < columns; j++)
            gradient[j] = 0;
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++)
                gradient[j] += a[i][j] * residual[i];
        for (int j = 0; j < columns; j++)
            x[j] -= 1e-4 * gradient[j];
    }
}

int main(void)
{
    int steps = at_run_time(12), rows = at_run_time(6000), columns = at_run_time(1500);
    void *a = random_doubles(rows * columns), *b = random_doubles(rows), *x = random_doubles(columns);
    void *residual = random_doubles(rows), *gradient = random_doubles(columns);
    TIMED(descend(steps, rows, columns, a, b, x, residual, gradient));
    WORK(double, .points = 1.0 * steps * rows * columns, .multiply_adds = 2, .read = 1.0 * rows * columns,
         .passes = steps);
    print_hash(x, sizeof(double), columns);
}
