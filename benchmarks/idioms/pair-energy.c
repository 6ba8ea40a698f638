/* One ordered sum over all pairs of particles, with divisions in each term. */
#include "../benchmark.h"

KERNEL float energy(int n, const float *x, const float *y, const float *charge)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            float dx = x[i] - x[j], dy = y[i] - y[j], square = dx * dx + dy * dy;
            sum += charge[i] * charge[j] / (square + 0.01f) / (square + 1);
        }
    return sum;
}

int main(void)
{
    int n = at_run_time(12000);
    float *x = random_floats(n), *y = random_floats(n), *charge = random_floats(n), sum;
    TIMED(sum = energy(n, x, y, charge));
    WORK(float, .points = 0.5 * n * (n - 1), .multiply_adds = 1, .multiplies = 2, .adds = 5, .divides = 2,
         .read = 3.0 * n);
    print_hash(&sum, sizeof sum, 1);
}
