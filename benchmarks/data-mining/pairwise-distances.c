/* The squared distance from each query to each known point, as a nearest-neighbour search needs it. */
#include "../benchmark.h"

KERNEL void distances(int queries, int points, int features, const float *query, const float *point, float *distance)
{
    for (int q = 0; q < queries; q++)
        for (int p = 0; p < points; p++) {
            float squares = 0;
            for (int f = 0; f < features; f++) {
                float difference = query[q * features + f] - point[p * features + f];
                squares += difference * difference;
            }
            distance[q * points + p] = squares;
        }
}

int main(void)
{
    int queries = at_run_time(1200), points = at_run_time(2500), features = at_run_time(200);
    float *query = random_floats(queries * features), *point = random_floats(points * features);
    float *distance = random_floats(queries * points);
    TIMED(distances(queries, points, features, query, point, distance));
    WORK(float, .points = 1.0 * queries * points * features, .multiply_adds = 1, .adds = 1,
         .read = 1.0 * (queries + points) * features, .written = 1.0 * queries * points);
    print_hash(distance, sizeof *distance, queries * points);
}
