/*
 * How the nests of the sweep declare themselves. `nests.ts` reads these macros from the text, and the driver makes the
 * arrays. A nest has up to three sizes, n, m and k, and up to six arrays. `work` is about its number of iterations.
 */
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#define NEST(name, work, ...) void name(int n, int m, int k, __VA_ARGS__)

/* Random cells: integers from 0 to 99, or reals from -0.5 to 0.5. */
#define IN(type, name, cells) const type *name
#define OUT(type, name, cells) type *name
/* One cell in 50 is not zero. */
#define SPARSE(type, name, cells) const type *name
/* A symmetric matrix whose diagonal outweighs the rest of each row. */
#define DOMINANT(type, name, side) const type *name
/* Tables of pointers to rows, which lie in order or in a random one. */
#define IN_ROWS(type, name, rows, columns) type *const *name
#define OUT_ROWS(type, name, rows, columns) type *const *name
#define IN_SHUFFLED(type, name, rows, columns) type *const *name
#define OUT_SHUFFLED(type, name, rows, columns) type *const *name

typedef long double long_double;
typedef float complex complex_float;
typedef double complex complex_double;
