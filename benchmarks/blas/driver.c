/* driver SIZE ROUNDS: checks Hedron's build of product.c, and times it in turns with OpenBLAS on the same arrays. */
#include "../harness/driver.h"
#include "layout.h"
#include <cblas.h>
#include <float.h>
#include <math.h>

typedef void product(int m, int n, int depth, const REAL *a, const REAL *b, REAL *c);
product plain_nest, traced_nest;

static void openblas_nest(int m, int n, int depth, const REAL *a, const REAL *b, REAL *c)
{
    _Generic(*c, float: cblas_sgemm, double: cblas_dgemm)(
        CblasRowMajor, TRANSPOSE_A ? CblasTrans : CblasNoTrans, TRANSPOSE_B ? CblasTrans : CblasNoTrans, m, n, depth,
        1, a, TRANSPOSE_A ? m : depth, b, TRANSPOSE_B ? depth : n, 1, c, n);
}

static int size;
static REAL *a, *b, *initial;
static uint64_t seed = 1;

static REAL *new_matrix(int rows, int columns) { return allocate(sizeof(REAL) * rows * columns); }

static REAL *random_matrix(void)
{
    REAL *cells = new_matrix(size, size);
    for (int at = 0; at < size * size; at++)
        cells[at] = (REAL)(next_random(&seed) - 0.5);
    return cells;
}

static REAL *result_of(product *nest)
{
    REAL *c = memcpy(new_matrix(size, size), initial, sizeof(REAL) * size * size);
    nest(size, size, size, a, b, c);
    return c;
}

/* All indices, or else the first and last quarter of `count`, where the partial tiles lie, and random ones. */
static int *sample_indices(int count)
{
    int *indices = allocate(sizeof(int) * count);
    for (int at = 0; at < count; at++) {
        if (count == size || at < count / 4)
            indices[at] = at;
        else
            indices[at] = at < count - count / 4 ? (int)(size * next_random(&seed)) : size - count + at;
    }
    return indices;
}

/* A cell depends only on its row of A and its column of B, so the plain build can redo any m rows by n columns. */
static bool has_plain_bits(const REAL *c, int m, int n)
{
    int *rows = sample_indices(m), *columns = sample_indices(n);
    REAL *some_a = new_matrix(m, size), *some_b = new_matrix(size, n), *some_c = new_matrix(m, n);
    for (int k = 0; k < size; k++) {
        for (int i = 0; i < m; i++)
            some_a[A_INDEX(i, k, m, size)] = a[A_INDEX(rows[i], k, size, size)];
        for (int j = 0; j < n; j++)
            some_b[B_INDEX(k, j, size, n)] = b[B_INDEX(k, columns[j], size, size)];
    }
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            some_c[i * n + j] = initial[rows[i] * size + columns[j]];
    plain_nest(m, n, size, some_a, some_b, some_c);
    bool same = true;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            same &= memcmp(&some_c[i * n + j], &c[rows[i] * size + columns[j]], sizeof(REAL)) == 0;
    free(rows), free(columns), free(some_a), free(some_b), free(some_c);
    return same;
}

/* Each of `size` additions errs by at most epsilon times a partial sum, and those stay near sqrt(size) / 12. */
static bool agree_but_for_rounding(const REAL *c, const REAL *other)
{
    double tolerance = 4 * size * _Generic(*c, float: FLT_EPSILON, double: DBL_EPSILON);
    for (int at = 0; at < size * size; at++)
        if (!(fabs(c[at] - other[at]) <= tolerance))
            return false;
    return true;
}

static double seconds_of(product *nest, REAL *c)
{
    double start = now();
    nest(size, size, size, a, b, c);
    return now() - start;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    size = atoi(argv[1]);
    a = random_matrix(), b = random_matrix(), initial = random_matrix();
    REAL *c = result_of(traced_nest);
    int few = size <= 256 ? size : 16;
    bool matches = has_plain_bits(c, size, few) && has_plain_bits(c, few, size) &&
                   agree_but_for_rounding(c, result_of(openblas_nest));

    /* Short calls get further rounds. */
    enum { most_rounds = 4000 };
    double hedron[most_rounds], openblas[most_rounds], deadline = now() + 0.25;
    int rounds = 0;
    for (; rounds < most_rounds && (rounds < atoi(argv[2]) || now() < deadline); rounds++) {
        hedron[rounds] = seconds_of(traced_nest, c);
        openblas[rounds] = seconds_of(openblas_nest, c);
    }
    printf("{");
    print_samples("hedron", hedron, rounds);
    print_samples("openblas", openblas, rounds);
    printf("\"matches\": %s, \"core\": \"%s\", \"threads\": %d}\n", json_boolean(matches), openblas_get_corename(),
           openblas_get_num_threads());
}
