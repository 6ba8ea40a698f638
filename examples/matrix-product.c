/* The textbook product. Its inner loop is one long chain of additions that walks down a column of b. */
#include "checksum.h"

static void multiply(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(void)
{
    int n = at_run_time(900);
    double *a = random_matrix(n, n), *b = random_matrix(n, n), *c = random_matrix(n, n);
    multiply(n, a, b, c);
    print_checksum(c, n, n);
}
