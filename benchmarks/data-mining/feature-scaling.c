/* Scales each column of a table to the range from 0 to 1. */
#include "../benchmark.h"

KERNEL void scale_features(int samples, int features, double table[samples][features])
{
    for (int f = 0; f < features; f++) {
        double least = table[0][f], greatest = table[0][f];
        for (int s = 1; s < samples; s++) {
            least = table[s][f] < least ? table[s][f] : least;
            greatest = table[s][f] > greatest ? table[s][f] : greatest;
        }
        for (int s = 0; s < samples; s++)
            table[s][f] = (table[s][f] - least) / (greatest - least);
    }
}

int main(void)
{
    int samples = at_run_time(12000), features = at_run_time(1100);
    void *table = random_doubles(samples * features);
    TIMED(scale_features(samples, features, table));
    WORK(double, .points = 1.0 * samples * features, .adds = 1, .comparisons = 2, .divides = 1,
         .read = 1.0 * samples * features, .written = 1.0 * samples * features);
    print_hash(table, sizeof(double), samples * features);
}
