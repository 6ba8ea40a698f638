/* Convolves an image with a square filter whose width is known only at run time. */
#include "../benchmark.h"

KERNEL void filter(int rows, int columns, int width, const float *image, const float *weights, float *result)
{
    int stride = columns + width - 1;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            float sum = 0;
            for (int dy = 0; dy < width; dy++)
                for (int dx = 0; dx < width; dx++)
                    sum += weights[dy * width + dx] * image[(y + dy) * stride + x + dx];
            result[y * columns + x] = sum;
        }
}

int main(void)
{
    int rows = at_run_time(1500), columns = at_run_time(2000), width = at_run_time(13);
    float *image = random_floats((rows + width) * (columns + width)), *weights = random_floats(width * width);
    float *result = random_floats(rows * columns);
    TIMED(filter(rows, columns, width, image, weights, result));
    WORK(float, .points = 1.0 * rows * columns * width * width, .multiply_adds = 1, .read = 1.0 * rows * columns,
         .written = 1.0 * rows * columns);
    print_hash(result, sizeof *result, rows * columns);
}
