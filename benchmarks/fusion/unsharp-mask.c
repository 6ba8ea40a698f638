/* Sharpens an image in three stages. Nothing else sees the two temporaries, so fusing the stages frees them. */
#include "../benchmark.h"

KERNEL void sharpen(int rows, int columns, float image[rows][columns], float result[rows][columns])
{
    float (*across)[columns] = malloc(sizeof(float[rows][columns]));
    float (*blurred)[columns] = malloc(sizeof(float[rows][columns]));
    if (!across || !blurred)
        exit(1);
    for (int y = 0; y < rows; y++)
        for (int x = 1; x < columns - 1; x++)
            across[y][x] = image[y][x - 1] + image[y][x] + image[y][x + 1];
    for (int y = 1; y < rows - 1; y++)
        for (int x = 1; x < columns - 1; x++)
            blurred[y][x] = across[y - 1][x] + across[y][x] + across[y + 1][x];
    for (int y = 1; y < rows - 1; y++)
        for (int x = 1; x < columns - 1; x++)
            result[y][x] = 3.25f * image[y][x] - 0.25f * blurred[y][x];
    free(across);
    free(blurred);
}

int main(void)
{
    int rows = at_run_time(3000), columns = at_run_time(4000);
    void *image = random_floats(rows * columns), *result = random_floats(rows * columns);
    TIMED(sharpen(rows, columns, image, result));
    WORK(float, .points = (rows - 2.0) * (columns - 2), .multiply_adds = 1, .multiplies = 1, .adds = 4,
         .read = 1.0 * rows * columns, .written = 1.0 * rows * columns);
    print_hash(result, sizeof(float), rows * columns);
}
