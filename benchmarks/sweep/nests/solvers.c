/* Factorizations and substitutions. Each starts from a copy, so that calls can be repeated. */
#include "../nest.h"

/* Cholesky's, row by row. */
NEST(cholesky, n * n * n / 3, DOMINANT(double, a, n), OUT(double, r, n * n))
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            double sum = a[i * n + j];
            for (int l = 0; l < j; l++)
                sum -= r[i * n + l] * r[j * n + l];
            r[i * n + j] = sum / r[j * n + j];
        }
        double sum = a[i * n + i];
        for (int l = 0; l < i; l++)
            sum -= r[i * n + l] * r[i * n + l];
        r[i * n + i] = sqrt(sum);
    }
}

/* Gaussian elimination without pivoting. */
NEST(elimination, n * n * n / 3, DOMINANT(double, a, n), OUT(double, u, n * n))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i * n + j] = a[i * n + j];
    for (int l = 0; l < n; l++)
        for (int i = l + 1; i < n; i++) {
            u[i * n + l] /= u[l * n + l];
            for (int j = l + 1; j < n; j++)
                u[i * n + j] -= u[i * n + l] * u[l * n + j];
        }
}

/* Doolittle's LU, by sums. */
NEST(doolittle, n * n * n / 2, DOMINANT(float, a, n), OUT(float, u, n * n))
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            float sum = a[i * n + j];
            for (int l = 0; l < j; l++)
                sum -= u[i * n + l] * u[l * n + j];
            u[i * n + j] = sum / u[j * n + j];
        }
        for (int j = i; j < n; j++) {
            float sum = a[i * n + j];
            for (int l = 0; l < i; l++)
                sum -= u[i * n + l] * u[l * n + j];
            u[i * n + j] = sum;
        }
    }
}

/* L x = b. */
NEST(forward_substitution, n * n / 2, DOMINANT(double, a, n), IN(double, b, n), OUT(double, x, n))
{
    for (int i = 0; i < n; i++) {
        double rest = b[i];
        for (int j = 0; j < i; j++)
            rest -= a[i * n + j] * x[j];
        x[i] = rest / a[i * n + i];
    }
}

/* L X = B for m right-hand sides. */
NEST(triangular_solve, n * n * m / 2, DOMINANT(double, a, n), IN(double, b, n * m), OUT(double, x, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double rest = b[i * m + j];
            for (int l = 0; l < i; l++)
                rest -= a[i * n + l] * x[l * m + j];
            x[i * m + j] = rest / a[i * n + i];
        }
}

/* The inverse of a lower triangle. */
NEST(triangular_inverse, n * n * n / 4, DOMINANT(double, a, n), OUT(double, v, n * n))
{
    for (int j = 0; j < n; j++) {
        v[j * n + j] = 1 / a[j * n + j];
        for (int i = j + 1; i < n; i++) {
            double sum = 0;
            for (int l = j; l < i; l++)
                sum -= a[i * n + l] * v[l * n + j];
            v[i * n + j] = sum / a[i * n + i];
        }
    }
}

/* Modified Gram-Schmidt on m columns, damped so that any columns will do. */
NEST(gram_schmidt, n * m * m, IN(double, a, n * m), OUT(double, q, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            q[i * m + j] = a[i * m + j];
    for (int l = 0; l < m; l++) {
        double norm = 1;
        for (int i = 0; i < n; i++)
            norm += q[i * m + l] * q[i * m + l];
        for (int j = l + 1; j < m; j++) {
            double dot = 0;
            for (int i = 0; i < n; i++)
                dot += q[i * m + l] * q[i * m + j];
            for (int i = 0; i < n; i++)
                q[i * m + j] -= dot / norm * q[i * m + l];
        }
    }
}

/* n tridiagonal systems of m unknowns. */
NEST(tridiagonal_systems, 8 * n * m, IN(double, d, n * m), OUT(double, c, n * m), OUT(double, x, n * m))
{
    for (int i = 0; i < n; i++) {
        c[i * m] = 0.25;
        x[i * m] = d[i * m] / 4;
        for (int j = 1; j < m; j++) {
            double pivot = 4 - c[i * m + j - 1];
            c[i * m + j] = 1 / pivot;
            x[i * m + j] = (d[i * m + j] - x[i * m + j - 1]) / pivot;
        }
        for (int j = m - 2; j >= 0; j--)
            x[i * m + j] -= c[i * m + j] * x[i * m + j + 1];
    }
}
