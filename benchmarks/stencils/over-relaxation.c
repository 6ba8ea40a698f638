/* Successive over-relaxation for Poisson's equation. Each point waits for its left and upper neighbours. */
#include "../benchmark.h"

KERNEL void relax(int sweeps, int n, double omega, const double *f, double *u)
{
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                double around = u[(y - 1) * n + x] + u[(y + 1) * n + x] + u[y * n + x - 1] + u[y * n + x + 1];
                u[y * n + x] += omega * (0.25 * (around - f[y * n + x]) - u[y * n + x]);
            }
}

int main(void)
{
    int sweeps = at_run_time(60), n = at_run_time(1100);
    double *f = random_doubles(n * n), *u = random_doubles(n * n);
    TIMED(relax(sweeps, n, 1.5, f, u));
    WORK(double, .points = sweeps * pow(n - 2, 2), .multiply_adds = 2, .adds = 4, .read = 2.0 * n * n,
         .written = 1.0 * n * n);
    print_hash(u, sizeof *u, n * n);
}
