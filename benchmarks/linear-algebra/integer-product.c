/* Counts the walks of two steps in a graph with multiple edges: the square of an integer matrix. */
#include "../benchmark.h"

KERNEL void count_walks(int nodes, const int *edges, int *walks)
{
    for (int from = 0; from < nodes; from++)
        for (int to = 0; to < nodes; to++) {
            int count = 0;
            for (int via = 0; via < nodes; via++)
                count += edges[from * nodes + via] * edges[via * nodes + to];
            walks[from * nodes + to] = count;
        }
}

int main(void)
{
    int nodes = at_run_time(700);
    int *edges = random_ints(nodes * nodes), *walks = random_ints(nodes * nodes);
    TIMED(count_walks(nodes, edges, walks));
    WORK(int, .points = pow(nodes, 3), .multiply_adds = 1, .read = 1.0 * nodes * nodes, .written = 1.0 * nodes * nodes);
    print_hash(walks, sizeof *walks, nodes * nodes);
}
