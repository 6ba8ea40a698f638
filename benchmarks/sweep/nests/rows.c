/* Matrices behind tables of row pointers. */
#include "../nest.h"

/* The textbook product. */
NEST(rows_product, n * m * k, IN_ROWS(double, a, n, k), IN_ROWS(double, b, k, m), OUT_ROWS(double, c, n, m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int l = 0; l < k; l++)
                sum += a[i][l] * b[l][j];
            c[i][j] = sum;
        }
}

/* A product with a unit-stride inner loop, on rows in any order. */
NEST(shuffled_product, n * m * k, IN_SHUFFLED(float, a, n, k), IN_SHUFFLED(float, b, k, m),
     OUT_SHUFFLED(float, c, n, m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++)
                c[i][j] += a[i][l] * b[l][j];
}

/* y = A x. */
NEST(rows_matrix_vector, n * m, IN_ROWS(float, a, n, m), IN(float, x, m), OUT(float, y, n))
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < m; j++)
            sum += a[i][j] * x[j];
        y[i] = sum;
    }
}

/* The mean of each column. */
NEST(shuffled_column_means, n * m, IN_SHUFFLED(double, a, n, m), OUT(double, mean, m))
{
    for (int j = 0; j < m; j++) {
        double sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[i][j];
        mean[j] = sum / n;
    }
}

/* Each column shifted by its own offset. */
NEST(shuffled_column_offsets, n * m, IN_SHUFFLED(double, a, n, m), IN(double, offset, m),
     OUT_SHUFFLED(double, b, n, m))
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            b[i][j] = a[i][j] - offset[j];
}

/* A transposition. */
NEST(rows_transpose, n * m, IN_ROWS(int32_t, a, n, m), OUT_ROWS(int32_t, t, m, n))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            t[j][i] = a[i][j];
}

/* The covariances of m features over n samples. */
NEST(shuffled_covariance, n * m * m / 2, IN_SHUFFLED(double, x, n, m), OUT_ROWS(double, c, m, m))
{
    for (int j = 0; j < m; j++)
        for (int l = j; l < m; l++) {
            double sum = 0;
            for (int i = 0; i < n; i++)
                sum += x[i][j] * x[i][l];
            c[j][l] = sum;
        }
}

/* One sweep of relaxation in place. */
NEST(rows_relaxation, 2 * n * m, IN_ROWS(double, f, n + 2, m + 2), OUT_ROWS(double, u, n + 2, m + 2))
{
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++)
            u[i][j] = f[i][j] + 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
}
