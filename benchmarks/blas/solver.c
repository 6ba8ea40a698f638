/* Unblocked loops on row-major matrices, as people write them. The command line defines LU, CHOLESKY or SUBSTITUTION. */
#include <math.h>

void NEST(int n, const double *lower, double *a)
{
#if defined(LU)
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            a[i * n + k] /= a[k * n + k];
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
#elif defined(CHOLESKY)
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double rest = a[i * n + j];
            for (int k = 0; k < j; k++)
                rest -= a[i * n + k] * a[j * n + k];
            a[i * n + j] = i == j ? sqrt(rest) : rest / a[j * n + j];
        }
#else
    for (int i = 0; i < n; i++)
        for (int side = 0; side < n; side++) {
            double rest = a[i * n + side];
            for (int k = 0; k < i; k++)
                rest -= lower[i * n + k] * a[k * n + side];
            a[i * n + side] = rest / lower[i * n + i];
        }
#endif
}
