/* For every two nodes, the greatest capacity of a path between them. */
#include "../benchmark.h"

KERNEL void widest_paths(int nodes, int *capacity)
{
    for (int via = 0; via < nodes; via++)
        for (int from = 0; from < nodes; from++)
            for (int to = 0; to < nodes; to++) {
                int first = capacity[from * nodes + via], second = capacity[via * nodes + to];
                int detour = first < second ? first : second, direct = capacity[from * nodes + to];
                capacity[from * nodes + to] = detour > direct ? detour : direct;
            }
}

int main(void)
{
    int nodes = at_run_time(900);
    int *capacity = malloc(sizeof *capacity * nodes * nodes);
    if (!capacity)
        return 1;
    for (int edge = 0; edge < nodes * nodes; edge++)
        capacity[edge] = (int)(1e9 * next_random());
    TIMED(widest_paths(nodes, capacity));
    WORK(int, .points = 1.0 * nodes * nodes * nodes, .comparisons = 2, .read = 1.0 * nodes * nodes,
         .written = 1.0 * nodes * nodes);
    print_hash(capacity, sizeof *capacity, nodes * nodes);
}
