/* A separable filter whose output is its input. Each pass can be reordered, although the two together cannot. */
#include "../benchmark.h"

KERNEL void blur(int n, int radius, const float *weight, const float *in, float *between, float *out)
{
    for (int y = 0; y < n; y++)
        for (int x = radius; x < n - radius; x++) {
            float sum = 0;
            for (int k = -radius; k <= radius; k++)
                sum += weight[k + radius] * in[y * n + x + k];
            between[y * n + x] = sum;
        }
    for (int y = radius; y < n - radius; y++)
        for (int x = 0; x < n; x++) {
            float sum = 0;
            for (int k = -radius; k <= radius; k++)
                sum += weight[k + radius] * between[(y + k) * n + x];
            out[y * n + x] = sum;
        }
}

int main(void)
{
    int n = at_run_time(2500), radius = at_run_time(8), taps = 2 * radius + 1;
    float *weight = random_floats(taps), *image = random_floats(n * n), *between = random_floats(n * n);
    TIMED(blur(n, radius, weight, image, between, image));
    WORK(float, .points = 2.0 * n * (n - 2 * radius) * taps, .multiply_adds = 1, .read = 1.0 * n * n,
         .written = 2.0 * n * n);
    print_hash(image, sizeof *image, n * n);
}
