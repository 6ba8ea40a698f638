/* Calls the nests of nests.c or, with FORTRAN, those of nests.F90, and prints a hash of the bits after each. */
#include <stdio.h>
#include <string.h>

enum { n = 131 };
static double a[n * n], b[n * n], c[n * n];
static float x[n * n];
static int w[n];

#ifdef FORTRAN
#define DECLARE(name, ...) void name##_(int *, __VA_ARGS__)
#define CALL(name, ...) name##_(&(int){n}, __VA_ARGS__), print(#name)
#define SCALAR(value) &(double){value}
typedef double *Scalar;
#else
#define DECLARE(name, ...) void name(int, __VA_ARGS__)
#define CALL(name, ...) name(n, __VA_ARGS__), print(#name)
#define SCALAR(value) value
typedef double Scalar;
#endif

DECLARE(product, double *, const double *, const double *);
DECLARE(skipping, double *, const double *, const double *);
DECLARE(mixed, double *, const float *, const int *);
DECLARE(scaled, double *, const double *, const double *, Scalar, Scalar);
DECLARE(weighted, double *, const double *, const double *);

static void print(const char *name) {
  unsigned long long hash = 0, bits;
  for (int i = 0; i < n * n; i++) memcpy(&bits, &c[i], sizeof bits), hash = (hash ^ bits) * 0x100000001b3 + (hash >> 32);
  printf("%s %llx\n", name, hash);
}

int main(void) {
  for (int i = 0; i < n * n; i++) {
    a[i] = 1.0 / (i % 89 + 3), b[i] = 1.0 / (i % 97 + 7), c[i] = 1.0 / (i % 13 + 3);
    x[i] = 1.0f / (i % 31 + 3), w[i % n] = i % 1009 * 1000003;
  }
  CALL(product, c, a, b);
  CALL(skipping, c, a, b);
  CALL(mixed, c, x, w);
  CALL(scaled, c, a, b, SCALAR(0.7), SCALAR(0.3));
  CALL(weighted, c, a, b);
}
