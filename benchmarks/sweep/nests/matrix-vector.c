/* Nests that pass once over a matrix. */
#include "../nest.h"

/* y = A x. */
NEST(matrix_vector, n * m, IN(double, a, n * m), IN(double, x, m), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < m; j++)
            sum += a[i * m + j] * x[j];
        y[i] = sum;
    }
}

/* Weighted sums down the columns. */
NEST(column_sums, n * m, IN(float, a, n * m), IN(float, w, n), OUT(float, y, m))
{
    for (int j = 0; j < m; j++) {
        float sum = 0;
        for (int i = 0; i < n; i++)
            sum += w[i] * a[i * m + j];
        y[j] = sum;
    }
}

/* A x and A' y in one pass. */
NEST(both_products, n * m, IN(double, a, n * m), IN(double, x, m), IN(double, y, n), OUT(double, p, n),
     OUT(double, q, m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            p[i] += a[i * m + j] * x[j];
            q[j] += a[i * m + j] * y[i];
        }
}

/* A symmetric matrix, of which the lower half is stored, times a vector. */
NEST(symmetric_matrix_vector, n * n / 2, IN(double, a, n * n), IN(double, x, n), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < i; j++) {
            y[j] += a[i * n + j] * x[i];
            sum += a[i * n + j] * x[j];
        }
        y[i] += sum + a[i * n + i] * x[i];
    }
}

/* A += x y', column after column. */
NEST(rank_one_update, n * m, IN(double, x, n), IN(double, y, m), OUT(double, a, n * m))
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            a[i * m + j] += x[i] * y[j];
}

/* A plain transposition. */
NEST(transpose, n * m, IN(double, a, n * m), OUT(double, t, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            t[j * n + i] = a[i * m + j];
}

/* A + B'. */
NEST(add_transposed, n * m, IN(float, a, n * m), IN(float, b, n * m), OUT(float, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            c[i * m + j] = a[i * m + j] + b[j * n + i];
}

/* Each row divided by its length. */
NEST(normalize_rows, 2 * n * m, IN(float, a, n * m), OUT(float, unit, n * m))
{
    for (int i = 0; i < n; i++) {
        float sum = 1;
        for (int j = 0; j < m; j++)
            sum += a[i * m + j] * a[i * m + j];
        float scale = 1 / sqrtf(sum);
        for (int j = 0; j < m; j++)
            unit[i * m + j] = scale * a[i * m + j];
    }
}

/* The mean and the variance of each column. */
NEST(column_moments, 2 * n * m, IN(double, a, n * m), OUT(double, mean, m), OUT(double, variance, m))
{
    for (int j = 0; j < m; j++) {
        double sum = 0, squares = 0;
        for (int i = 0; i < n; i++)
            sum += a[i * m + j];
        sum /= n;
        for (int i = 0; i < n; i++)
            squares += (a[i * m + j] - sum) * (a[i * m + j] - sum);
        mean[j] = sum;
        variance[j] = squares / n;
    }
}

/* A band of 2m + 1 diagonals times a vector. */
NEST(band_matrix_vector, n * (2 * m + 1), IN(double, a, n * (2 * m + 1)), IN(double, x, n + 2 * m), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < 2 * m + 1; j++)
            sum += a[i * (2 * m + 1) + j] * x[i + j];
        y[i] = sum;
    }
}

/* The potential at n points of m charges on a line. */
NEST(potentials, 4 * n * m, IN(double, x, n), IN(double, place, m), IN(double, charge, m), OUT(double, u, n))
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < m; j++)
            sum += charge[j] / sqrt((x[i] - place[j]) * (x[i] - place[j]) + 0.01);
        u[i] = sum;
    }
}

/* Planes of a tensor become its innermost index. */
NEST(planes_to_pixels, n * m * k, IN(float, planes, n * m * k), OUT(float, pixels, n * m * k))
{
    for (int l = 0; l < k; l++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                pixels[(i * m + j) * k + l] = planes[(l * n + i) * m + j];
}
