/* What a spelling is given. Matrices are dense and stored by rows.
 *
 *   product   c[n][m] = a[n][p] b[p][m]
 *   filter    c[y][x] = b[0] a[y][x] + b[1] c[y - 1][x] down each of the m columns, from a state of 0
 *   solve     c[n][m] becomes the solution of a x = c, where a[n][n] is lower triangular
 *
 * A spelling runs from its heading, "== NAME", to the next heading. Its function run_NAME puts the data in the form
 * that its kernel takes, and times the kernel alone. */
#include <stddef.h>

#ifdef __cplusplus
#define LINKAGE extern "C"
#else
#define LINKAGE
#endif

LINKAGE void start_clock(void);
LINKAGE void stop_clock(void);
/* A table of pointers to the rows of a matrix, which lasts until the spelling returns. */
LINKAGE double **rows_of(double *cells, int rows, int columns);

#define KERNEL __attribute__((noinline))
#define RUN(name) LINKAGE __attribute__((optnone, noinline)) void run_##name(int n, int m, int p, double *a, double *b, double *c)
#define TIMED(call) (start_clock(), call, stop_clock())
