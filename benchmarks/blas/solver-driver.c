/* solver-driver SIZE ROUNDS: checks Hedron's build of solver.c, and times it in turns with OpenBLAS on the same input. */
#include "../harness/driver.h"
#include <cblas.h>

typedef void solver(int n, const double *lower, double *a);
solver plain_nest, traced_nest;

void dgetrf_(const int *m, const int *n, double *a, const int *pitch, int *pivots, int *info);
void dpotrf_(const char *triangle, const int *n, double *a, const int *pitch, int *info, size_t triangle_length);

static int size, *pivots;
static double *input, *cells;

/* The input is symmetric, so LAPACK's column-major routines have the same work. Its LU also searches for pivots. */
static void openblas_nest(int n, const double *lower, double *a)
{
    int info = 0;
#if defined(LU)
    dgetrf_(&n, &n, a, &n, pivots, &info);
#elif defined(CHOLESKY)
    dpotrf_("U", &n, a, &n, &info, 1);
#else
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1, lower, n, a, n);
#endif
    if (info != 0)
        exit(1);
}

static double seconds_of(solver *nest)
{
    memcpy(cells, input, sizeof(double) * size * size);
    double start = now();
    nest(size, input, cells);
    return now() - start;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    size = atoi(argv[1]);
    size_t bytes = sizeof(double) * size * size;
    input = allocate(bytes), cells = allocate(bytes), pivots = allocate(sizeof(int) * size);
    uint64_t seed = 1;
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++)
            input[i * size + j] = input[j * size + i] = next_random(&seed) - 0.5 + (i == j) * size;

    seconds_of(plain_nest);
    double *expected = memcpy(allocate(bytes), cells, bytes);
    seconds_of(traced_nest);
    bool matches = memcmp(expected, cells, bytes) == 0;

    enum { most_rounds = 200 };
    double hedron[most_rounds], openblas[most_rounds], deadline = now() + 0.25;
    int rounds = 0;
    for (; rounds < most_rounds && (rounds < atoi(argv[2]) || now() < deadline); rounds++) {
        hedron[rounds] = seconds_of(traced_nest);
        openblas[rounds] = seconds_of(openblas_nest);
    }
    printf("{");
    print_samples("hedron", hedron, rounds);
    print_samples("openblas", openblas, rounds);
    printf("\"matches\": %s, \"core\": \"%s\", \"threads\": %d}\n", json_boolean(matches), openblas_get_corename(),
           openblas_get_num_threads());
}
