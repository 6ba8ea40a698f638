/* C += A B for 1000 x 1000 doubles. OUTER, MIDDLE and INNER give the order of the loops i, j and k. */
#include "../benchmark.h"

#ifdef OPENBLAS
#include <cblas.h>

KERNEL void product(int n, const double *a, const double *b, double *c)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n);
}
#else
#ifndef OUTER
#define OUTER i
#define MIDDLE j
#define INNER k
#endif

KERNEL void product(int n, const double *a, const double *b, double *c)
{
    for (int OUTER = 0; OUTER < n; OUTER++)
        for (int MIDDLE = 0; MIDDLE < n; MIDDLE++)
            for (int INNER = 0; INNER < n; INNER++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}
#endif

int main(void)
{
    int n = at_run_time(1000);
    double *a = random_doubles(n * n), *b = random_doubles(n * n), *c = random_doubles(n * n);
    TIMED(product(n, a, b, c));
    WORK(double, .points = 1.0 * n * n * n, .multiply_adds = 1, .read = 3.0 * n * n, .written = 1.0 * n * n);
    print_hash(c, sizeof *c, n * n);
}
