/* The cheapest journey of two legs between each origin and destination: a product with min for + and + for times. */
#include "../benchmark.h"

KERNEL void connect(int origins, int hubs, int destinations, const float *first, const float *second, float *fare)
{
    for (int from = 0; from < origins; from++)
        for (int to = 0; to < destinations; to++) {
            float cheapest = INFINITY;
            for (int hub = 0; hub < hubs; hub++) {
                float total = first[from * hubs + hub] + second[hub * destinations + to];
                cheapest = total < cheapest ? total : cheapest;
            }
            fare[from * destinations + to] = cheapest;
        }
}

int main(void)
{
    int origins = at_run_time(750), hubs = at_run_time(600), destinations = at_run_time(800);
    float *first = random_floats(origins * hubs), *second = random_floats(hubs * destinations);
    float *fare = random_floats(origins * destinations);
    TIMED(connect(origins, hubs, destinations, first, second, fare));
    WORK(float, .points = 1.0 * origins * hubs * destinations, .adds = 1, .comparisons = 1,
         .read = 1.0 * hubs * (origins + destinations), .written = 1.0 * origins * destinations);
    print_hash(fare, sizeof *fare, origins * destinations);
}
