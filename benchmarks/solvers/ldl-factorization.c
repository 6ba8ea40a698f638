/* A = L D L' in place, one column after the other. */
#include "../benchmark.h"

KERNEL void factor(int n, double a[n][n], double d[n])
{
    for (int j = 0; j < n; j++) {
        double diagonal = a[j][j];
        for (int k = 0; k < j; k++)
            diagonal -= a[j][k] * a[j][k] * d[k];
        d[j] = diagonal;
        for (int i = j + 1; i < n; i++) {
            double entry = a[i][j];
            for (int k = 0; k < j; k++)
                entry -= a[i][k] * (a[j][k] * d[k]);
            a[i][j] = entry / diagonal;
        }
    }
}

int main(void)
{
    int n = at_run_time(1400);
    void *a = dominant_matrix(n), *d = random_doubles(n);
    TIMED(factor(n, a, d));
    WORK(double, .points = (1.0 * n * n * n - n) / 6, .multiply_adds = 1, .read = 0.5 * n * n, .written = 0.5 * n * n);
    print_hash(a, sizeof(double), n * n);
    print_hash(d, sizeof(double), n);
}
