/* A histogram of the distances between all pairs of points: a scatter behind a root and a division. */
#include <math.h>

#include "../benchmark.h"

KERNEL void count_pairs(int n, const float *x, const float *y, float width, int *counts)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            float dx = x[i] - x[j], dy = y[i] - y[j];
            counts[(int)(sqrtf(dx * dx + dy * dy) / width)]++;
        }
}

int main(void)
{
    int n = at_run_time(12000), bins = at_run_time(1000);
    float *x = random_floats(n), *y = random_floats(n);
    int *counts = random_ints(bins);
    TIMED(count_pairs(n, x, y, 1.5f / bins, counts));
    WORK(float, .points = 0.5 * n * (n - 1), .multiply_adds = 1, .multiplies = 1, .adds = 2, .divides = 2,
         .read = 2.0 * n);
    print_hash(counts, sizeof *counts, bins);
}
