/* The cheapest way to bracket a chain of matrices, for every interval of the chain. */
#include "../benchmark.h"

KERNEL void bracket(int n, const int *size, int cost[n][n])
{
    for (int first = n - 1; first >= 0; first--) {
        cost[first][first] = 0;
        for (int last = first + 1; last < n; last++) {
            int best = INT32_MAX;
            for (int split = first; split < last; split++) {
                int total = cost[first][split] + cost[split + 1][last] + size[first] * size[split + 1] * size[last + 1];
                best = total < best ? total : best;
            }
            cost[first][last] = best;
        }
    }
}

int main(void)
{
    int n = at_run_time(1400);
    void *size = random_ints(n + 1), *cost = random_ints(n * n);
    TIMED(bracket(n, size, cost));
    WORK(int, .points = (1.0 * n * n * n - n) / 6, .multiply_adds = 1, .adds = 1, .comparisons = 1,
         .written = 0.5 * n * n);
    print_hash(cost, sizeof(int), n * n);
}
