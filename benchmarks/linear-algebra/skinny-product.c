/* Projects many points on a few directions. The shape is skinny, and every size is a power of two. */
#include "../benchmark.h"

KERNEL void project(int points, int dimensions, int directions, const double *point, const double *basis, double *image)
{
    for (int p = 0; p < points; p++)
        for (int d = 0; d < directions; d++) {
            double sum = 0;
            for (int k = 0; k < dimensions; k++)
                sum += point[p * dimensions + k] * basis[k * directions + d];
            image[p * directions + d] = sum;
        }
}

int main(void)
{
    int points = at_run_time(16384), dimensions = at_run_time(512), directions = at_run_time(16);
    double *point = random_doubles(points * dimensions), *basis = random_doubles(dimensions * directions);
    double *image = random_doubles(points * directions);
    TIMED(project(points, dimensions, directions, point, basis, image));
    WORK(double, .points = 1.0 * points * dimensions * directions, .multiply_adds = 1,
         .read = 1.0 * points * dimensions, .written = 1.0 * points * directions);
    print_hash(image, sizeof *image, points * directions);
}
