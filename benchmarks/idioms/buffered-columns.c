/* Smoothing down and up each column, through a buffer that is allocated for each. */
#include "../benchmark.h"

KERNEL void smooth(int rows, int columns, float *image)
{
    for (int x = 0; x < columns; x++) {
        float *down = malloc(rows * sizeof *down), state = 0;
        for (int y = 0; y < rows; y++)
            down[y] = state = 0.75f * state + image[y * columns + x];
        state = 0;
        for (int y = rows - 1; y >= 0; y--)
            image[y * columns + x] = state = 0.75f * state + down[y];
        free(down);
    }
}

int main(void)
{
    int rows = at_run_time(2000), columns = at_run_time(5000);
    float *image = random_floats(rows * columns);
    TIMED(smooth(rows, columns, image));
    WORK(float, .points = 2.0 * rows * columns, .multiply_adds = 1, .read = 1.0 * rows * columns,
         .written = 1.0 * rows * columns);
    print_hash(image, sizeof *image, rows * columns);
}
