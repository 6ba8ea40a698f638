/* A convolution layer: each output channel sums a 3 x 3 window of every input channel. */
#include "../benchmark.h"

KERNEL void convolve(int outputs, int inputs, int n, float image[inputs][n + 2][n + 2],
                     float weights[outputs][inputs][3][3], float result[outputs][n][n])
{
    for (int out = 0; out < outputs; out++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++) {
                float sum = 0;
                for (int in = 0; in < inputs; in++)
                    for (int dy = 0; dy < 3; dy++)
                        for (int dx = 0; dx < 3; dx++)
                            sum += weights[out][in][dy][dx] * image[in][y + dy][x + dx];
                result[out][y][x] = sum;
            }
}

int main(void)
{
    int outputs = at_run_time(48), inputs = at_run_time(40), n = at_run_time(112);
    void *image = random_floats(inputs * (n + 2) * (n + 2)), *weights = random_floats(outputs * inputs * 9);
    void *result = random_floats(outputs * n * n);
    TIMED(convolve(outputs, inputs, n, image, weights, result));
    WORK(float, .points = 9.0 * outputs * inputs * n * n, .multiply_adds = 1, .read = 1.0 * inputs * n * n,
         .written = 1.0 * outputs * n * n);
    print_hash(result, sizeof(float), outputs * n * n);
}
