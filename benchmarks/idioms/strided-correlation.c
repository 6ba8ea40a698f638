/* A correlation whose step and dilation are arguments, and nearly always 1. */
#include "../benchmark.h"

KERNEL void correlate(int side, int width, int taps, int step, int dilation, const float *in, const float *weight,
                      float *out)
{
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            float sum = 0;
            for (int i = 0; i < taps; i++)
                for (int j = 0; j < taps; j++)
                    sum += weight[i * taps + j] * in[(y * step + i * dilation) * width + x * step + j * dilation];
            out[y * side + x] = sum;
        }
}

int main(void)
{
    int side = at_run_time(2000), taps = at_run_time(7), width = side + taps;
    float *in = random_floats(width * width), *weight = random_floats(taps * taps), *out = random_floats(side * side);
    TIMED(correlate(side, width, taps, at_run_time(1), at_run_time(1), in, weight, out));
    WORK(float, .points = 1.0 * side * side * taps * taps, .multiply_adds = 1, .read = 1.0 * width * width,
         .written = 1.0 * side * side);
    print_hash(out, sizeof *out, side * side);
}
