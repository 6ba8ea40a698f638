/* One thread's share of a product under OpenMP's `collapse(2)`: a range of one index, which is divided into two. */
#include "../benchmark.h"

KERNEL void multiply_share(long first, long end, long n, const double *a, const double *b, double *c)
{
    for (long at = first; at < end; at++) {
        long i = at / n, j = at % n;
        double sum = 0;
        for (long k = 0; k < n; k++)
            sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
    }
}

int main(void)
{
    int n = at_run_time(800), first = at_run_time(1000), end = n * n - first;
    double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
    TIMED(multiply_share(first, end, n, a, b, c));
    WORK(double, .points = 1.0 * (end - first) * n, .multiply_adds = 1, .read = 2.0 * n * n, .written = end - first);
    print_hash(c, sizeof *c, n * n);
}
