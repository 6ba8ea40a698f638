/* Reductions into one cell, whose order the type or a pragma leaves free. The floats hold small integers, so any
 * order gives the same bits. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

KERNEL long long sum_of_squares(int n, const int *x)
{
    long long sum = 7;
    for (int i = 0; i < n; i++)
        sum += (long long)x[i] * x[i];
    return sum;
}

KERNEL int spread(int n, int m, const int *a)
{
    int least = INT_MAX, greatest = -5;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            least = a[i * m + j] < least ? a[i * m + j] : least;
            greatest = a[i * m + j] > greatest ? a[i * m + j] : greatest;
        }
    return n > 0 && m > 0 ? greatest - least : 0;
}

KERNEL void count_close_pairs(int n, const int *x, unsigned *count)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            *count += abs(x[i] - x[j]) < 10;
}

KERNEL double quadratic_form(int n, const double *a, const double *x)
{
#pragma clang fp reassociate(on)
    double sum = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            sum += x[i] * a[i * n + j] * x[j];
    return sum;
}

int main(void)
{
    enum { most = 1000 };
    static int whole[most * most];
    static double real[most * most];
    for (int i = 0; i < most * most; i++)
        real[i] = whole[i] = (int)(i * 2654435761u >> 24) - 100;
    static const volatile int sizes[] = { 0, 1, 5, 64, 65, 333, most };
    for (unsigned at = 0; at < sizeof sizes / sizeof *sizes; at++) {
        int n = sizes[at];
        unsigned count = 3;
        count_close_pairs(n * 4, whole, &count);
        printf("%lld %d %u %a\n", sum_of_squares(n * n, whole), spread(n, n, whole), count,
               quadratic_form(n, real, real));
    }
}
