/* Many Jacobi steps on a plate that fits in the second cache, where tiles in time have nothing to gain. */
#include "../benchmark.h"

KERNEL void smooth(int steps, int n, float u[n][n], float v[n][n])
{
    for (int step = 0; step < steps; step++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                v[y][x] = 0.25f * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                u[y][x] = 0.25f * (v[y - 1][x] + v[y + 1][x] + v[y][x - 1] + v[y][x + 1]);
    }
}

int main(void)
{
    int steps = at_run_time(10000), n = at_run_time(150);
    void *u = random_floats(n * n), *v = random_floats(n * n);
    TIMED(smooth(steps, n, u, v));
    WORK(float, .points = 2 * steps * pow(n - 2, 2), .multiplies = 1, .adds = 3, .read = 2.0 * n * n,
         .written = 2.0 * n * n);
    print_hash(u, sizeof(float), n * n);
}
