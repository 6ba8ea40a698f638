/* A nonlinear step on a periodic grid, where tables name the rows and columns before and after each. */
#include "../benchmark.h"

KERNEL void relax(int n, const int *before, const int *after, const float *in, float *out)
{
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            float around = in[before[y] * n + x] + in[after[y] * n + x] + in[y * n + before[x]] + in[y * n + after[x]];
            out[y * n + x] = around / (4 + in[y * n + x] * in[y * n + x]);
        }
}

SUPPORT void run(int steps, int n, int *before, int *after, float *a, float *b)
{
    for (int i = 0; i < n; i++)
        before[i] = (i + n - 1) % n, after[i] = (i + 1) % n;
    for (int step = 0; step < steps; step += 2)
        relax(n, before, after, a, b), relax(n, before, after, b, a);
}

int main(void)
{
    int steps = at_run_time(400), n = at_run_time(400), *before = random_ints(n), *after = random_ints(n);
    float *a = random_floats(n * n), *b = random_floats(n * n);
    TIMED(run(steps, n, before, after, a, b));
    WORK(float, .points = 1.0 * steps * n * n, .multiply_adds = 1, .adds = 3, .divides = 1, .read = 1.0 * n * n,
         .written = 1.0 * n * n, .passes = steps);
    print_hash(a, sizeof *a, n * n);
}
