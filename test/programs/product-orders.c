/* C += A B with the loops in the order OUTER, MIDDLE, INNER, at sizes that leave partial tiles in every dimension. */
#include "generated/fuzz-runtime.h"

#define SIZE_i n
#define SIZE_j m
#define SIZE_k p
#define FOR(counter) FOR_EXPANDED(counter)
#define FOR_EXPANDED(counter) for (int counter = 0; counter < SIZE_##counter; counter++)

__attribute__((noinline)) void product(int n, int m, int p, const double *a, const double *b, double *c)
{
    FOR(OUTER) FOR(MIDDLE) FOR(INNER) c[i * m + j] += a[i * p + k] * b[k * m + j];
}

DRIVER void call(enum placement placement, int n, int m, int p)
{
    begin_call(placement, n * m + n * p + p * m);
    product(n, m, p, ARRAY(double, n * p), ARRAY(double, p * m), ARRAY(double, n * m));
    end_call("product");
}

int main(void)
{
    call(GUARD_AFTER, 301, 283, 531);
    call(GUARD_BEFORE, 192, 256, 128);
    call(OVERLAPPING, 150, 150, 150);
    return 0;
}
