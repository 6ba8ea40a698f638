/* Explicit diffusion with a source on a plane. The new values are copied back after each step. */
#include "../benchmark.h"

KERNEL void diffuse(int steps, int rows, int columns, double source[rows][columns], double u[rows][columns],
                    double next[rows][columns])
{
    for (int step = 0; step < steps; step++) {
        for (int y = 1; y < rows - 1; y++)
            for (int x = 1; x < columns - 1; x++) {
                double around = u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1];
                next[y][x] = u[y][x] + 0.125 * (around - 4 * u[y][x]) + source[y][x];
            }
        for (int y = 1; y < rows - 1; y++)
            for (int x = 1; x < columns - 1; x++)
                u[y][x] = next[y][x];
    }
}

int main(void)
{
    int steps = at_run_time(100), rows = at_run_time(1500), columns = at_run_time(1700);
    void *source = random_doubles(rows * columns), *u = random_doubles(rows * columns);
    void *next = random_doubles(rows * columns);
    TIMED(diffuse(steps, rows, columns, source, u, next));
    WORK(double, .points = steps * (rows - 2.0) * (columns - 2), .multiply_adds = 2, .adds = 4,
         .read = 2.0 * rows * columns, .written = 2.0 * rows * columns);
    print_hash(u, sizeof(double), rows * columns);
}
