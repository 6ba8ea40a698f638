/* Implicit time steps along many rods: Thomas's algorithm, once for each rod and step. */
#include "../benchmark.h"

KERNEL void solve_rods(int steps, int rods, int n, double loss[rods][n], double upper[rods][n], double x[rods][n])
{
    for (int step = 0; step < steps; step++)
        for (int rod = 0; rod < rods; rod++) {
            upper[rod][0] = 0;
            for (int i = 1; i < n; i++) {
                double pivot = 3 + 0.01 * loss[rod][i] + upper[rod][i - 1];
                upper[rod][i] = -1 / pivot;
                x[rod][i] = (x[rod][i] + x[rod][i - 1]) / pivot;
            }
            for (int i = n - 2; i >= 0; i--)
                x[rod][i] -= upper[rod][i] * x[rod][i + 1];
        }
}

int main(void)
{
    int steps = at_run_time(100), rods = at_run_time(600), n = at_run_time(700);
    void *loss = random_doubles(rods * n), *upper = random_doubles(rods * n), *x = random_doubles(rods * n);
    TIMED(solve_rods(steps, rods, n, loss, upper, x));
    WORK(double, .points = 1.0 * steps * rods * (n - 1), .multiply_adds = 2, .adds = 2, .divides = 2,
         .read = 2.0 * rods * n, .written = 2.0 * rods * n);
    print_hash(x, sizeof(double), rods * n);
}
