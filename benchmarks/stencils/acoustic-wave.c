/* A leapfrog scheme for pressure and velocity on a staggered grid in three dimensions, in single precision. */
#include "../benchmark.h"

KERNEL void propagate(int steps, int n, float p[n][n][n], float vx[n][n][n], float vy[n][n][n], float vz[n][n][n])
{
    for (int step = 0; step < steps; step++) {
        for (int z = 0; z < n - 1; z++)
            for (int y = 0; y < n - 1; y++)
                for (int x = 0; x < n - 1; x++) {
                    vx[z][y][x] -= 0.4f * (p[z][y][x + 1] - p[z][y][x]);
                    vy[z][y][x] -= 0.4f * (p[z][y + 1][x] - p[z][y][x]);
                    vz[z][y][x] -= 0.4f * (p[z + 1][y][x] - p[z][y][x]);
                }
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++)
                    p[z][y][x] -= 0.4f * (vx[z][y][x] - vx[z][y][x - 1] + vy[z][y][x] - vy[z][y - 1][x] +
                                          vz[z][y][x] - vz[z - 1][y][x]);
    }
}

int main(void)
{
    int steps = at_run_time(50), n = at_run_time(170), cells = n * n * n;
    void *p = random_floats(cells), *vx = random_floats(cells), *vy = random_floats(cells), *vz = random_floats(cells);
    TIMED(propagate(steps, n, p, vx, vy, vz));
    WORK(float, .points = steps * pow(n - 2, 3), .multiply_adds = 4, .adds = 8, .read = 4.0 * cells,
         .written = 4.0 * cells);
    print_hash(p, sizeof(float), cells);
}
