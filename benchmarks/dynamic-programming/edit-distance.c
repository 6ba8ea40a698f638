/* Fills the table of edit distances between the prefixes of two strings. */
#include "../benchmark.h"

static inline int least(int a, int b) { return a < b ? a : b; }

KERNEL void edit_distances(int n, int m, const char *a, const char *b, int distance[n + 1][m + 1])
{
    for (int j = 0; j <= m; j++)
        distance[0][j] = j;
    for (int i = 1; i <= n; i++) {
        distance[i][0] = i;
        for (int j = 1; j <= m; j++) {
            int replace = distance[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            distance[i][j] = least(replace, 1 + least(distance[i - 1][j], distance[i][j - 1]));
        }
    }
}

int main(void)
{
    int n = at_run_time(5000), m = at_run_time(6000);
    void *a = random_letters(n), *b = random_letters(m), *distance = random_ints((n + 1) * (m + 1));
    TIMED(edit_distances(n, m, a, b, distance));
    WORK(int, .points = 1.0 * n * m, .adds = 2, .comparisons = 3, .written = 1.0 * n * m);
    print_hash(distance, sizeof(int), (n + 1) * (m + 1));
}
