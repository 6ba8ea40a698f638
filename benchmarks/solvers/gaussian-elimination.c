/* Brings a system to upper triangular form, keeping the multipliers below the diagonal. */
#include "../benchmark.h"

KERNEL void eliminate(int n, double a[n][n], double b[n])
{
    for (int pivot = 0; pivot < n - 1; pivot++)
        for (int row = pivot + 1; row < n; row++) {
            double multiplier = a[row][pivot] / a[pivot][pivot];
            a[row][pivot] = multiplier;
            for (int column = pivot + 1; column < n; column++)
                a[row][column] -= multiplier * a[pivot][column];
            b[row] -= multiplier * b[pivot];
        }
}

int main(void)
{
    int n = at_run_time(1600);
    void *a = dominant_matrix(n), *b = random_doubles(n);
    TIMED(eliminate(n, a, b));
    WORK(double, .points = (1.0 * n * n * n - n) / 3, .multiply_adds = 1, .read = 1.0 * n * n, .written = 1.0 * n * n);
    print_hash(a, sizeof(double), n * n);
    print_hash(b, sizeof(double), n);
}
