/* Solves U X = B in place for many right-hand sides, from the last row upwards. */
#include "../benchmark.h"

KERNEL void back_substitute(int n, int sides, const double *u, double *x)
{
    for (int side = 0; side < sides; side++)
        for (int i = n - 1; i >= 0; i--) {
            double rest = x[i * sides + side];
            for (int k = i + 1; k < n; k++)
                rest -= u[i * n + k] * x[k * sides + side];
            x[i * sides + side] = rest / u[i * n + i];
        }
}

int main(void)
{
    int n = at_run_time(1000), sides = at_run_time(900);
    double *u = dominant_matrix(n), *x = random_doubles(n * sides);
    TIMED(back_substitute(n, sides, u, x));
    WORK(double, .points = 0.5 * sides * n * (n - 1), .multiply_adds = 1, .read = 0.5 * n * n + n * sides,
         .written = 1.0 * n * sides);
    print_hash(x, sizeof *x, n * sides);
}
