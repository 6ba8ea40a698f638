/* C += A B with the loops in the order OUTER, MIDDLE, INNER, at sizes that leave partial tiles in every dimension. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE_i n
#define SIZE_j m
#define SIZE_k p
#define FOR(counter) FOR_EXPANDED(counter)
#define FOR_EXPANDED(counter) for (int counter = 0; counter < SIZE_##counter; counter++)
#define DRIVER __attribute__((optnone, noinline)) static

__attribute__((noinline)) void product(int n, int m, int p, const double *a, const double *b, double *c)
{
    FOR(OUTER) FOR(MIDDLE) FOR(INNER) c[i * m + j] += a[i * p + k] * b[k * m + j];
}

enum placement { GUARD_AFTER, GUARD_BEFORE, OVERLAPPING };

/* It touches a page that faults. */
DRIVER double *array(enum placement placement, long cells)
{
    long page = sysconf(_SC_PAGESIZE), bytes = (cells * sizeof(double) + page - 1) / page * page;
    char *room = (char *)mmap(0, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
    mprotect(room, bytes, PROT_READ | PROT_WRITE);
    double *start = placement == GUARD_BEFORE ? (double *)room : (double *)(room + bytes) - cells;
    for (long at = 0; at < cells; at++) start[at] = (at * 37 % 101 - 50) / 7000.0;
    return start;
}

DRIVER void call(enum placement placement, int n, int m, int p)
{
    double *a = array(placement, n * p), *b = array(placement, p * m);
    double *c = placement == OVERLAPPING ? b : array(placement, n * m);
    product(n, m, p, a, b, c);
    unsigned long hash = 0;
    for (long at = 0; at < n * m * sizeof(double); at++) hash = hash * 31 + ((unsigned char *)c)[at];
    printf("%lx\n", hash);
}

int main(void)
{
    call(GUARD_AFTER, 301, 283, 531);
    call(GUARD_BEFORE, 384, 256, 256);
    call(OVERLAPPING, 150, 150, 150);
    return 0;
}
