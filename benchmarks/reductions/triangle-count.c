/* Counts the closed walks of three steps in a graph with multiple edges. An integer sum may take any order. */
#include "../benchmark.h"

KERNEL unsigned count_triangles(int nodes, const unsigned *edges)
{
    unsigned count = 0;
    for (int a = 0; a < nodes; a++)
        for (int b = 0; b < nodes; b++)
            for (int c = 0; c < nodes; c++)
                count += edges[a * nodes + b] * edges[b * nodes + c] * edges[c * nodes + a];
    return count;
}

int main(void)
{
    int nodes = at_run_time(650);
    unsigned *edges = random_ints(nodes * nodes), count;
    TIMED(count = count_triangles(nodes, edges));
    WORK(int, .points = pow(nodes, 3), .multiply_adds = 1, .multiplies = 1, .read = 1.0 * nodes * nodes);
    print_hash(&count, sizeof count, 1);
}
