/* Nests from several fields. */
#include "../nest.h"

/* The Kronecker product of a matrix with a vector. */
NEST(kronecker, n * m * k, IN(float, a, n * m), IN(float, x, k), OUT(float, c, n * m * k))
{
    for (int l = 0; l < k; l++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                c[(i * k + l) * m + j] = a[i * m + j] * x[l];
}

/* Distances in the maximum norm between two sets of points. */
NEST(chebyshev_distances, n * m * k, IN(int32_t, a, n * k), IN(int32_t, b, m * k), OUT(int32_t, d, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int most = 0;
            for (int l = 0; l < k; l++) {
                int gap = abs(a[i * k + l] - b[j * k + l]);
                most = gap > most ? gap : most;
            }
            d[i * m + j] = most;
        }
}

/* A product with a diagonal of weights between its factors. */
NEST(weighted_product, n * m * k, IN(double, a, n * k), IN(double, w, k), IN(double, b, k * m), OUT(double, c, n * m))
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            for (int l = 0; l < k; l++)
                c[i * m + j] += a[i * k + l] * w[l] * b[l * m + j];
}

/* The lengths of the columns. */
NEST(column_norms, n * m, IN(float, a, n * m), OUT(float, norms, m))
{
    for (int j = 0; j < m; j++) {
        float sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[i * m + j] * a[i * m + j];
        norms[j] = sum;
    }
}

/* Exponential smoothing along each row. */
NEST(row_smoothing, n * m, IN(float, a, n * m), OUT(float, s, n * m))
{
    for (int i = 0; i < n; i++) {
        float level = 0;
        for (int j = 0; j < m; j++) {
            level = 0.9f * level + 0.1f * a[i * m + j];
            s[i * m + j] = level;
        }
    }
}

/* Two passes of a blur, with an image between them. */
NEST(separable_blur, 2 * n * m, IN(float, a, (n + 2) * (m + 2)), OUT(float, t, (n + 2) * m), OUT(float, b, n * m))
{
    for (int i = 0; i < n + 2; i++)
        for (int j = 0; j < m; j++)
            t[i * m + j] = a[i * (m + 2) + j] + a[i * (m + 2) + j + 1] + a[i * (m + 2) + j + 2];
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            b[i * m + j] = t[i * m + j] + t[(i + 1) * m + j] + t[(i + 2) * m + j];
}

/* How many cells of each column exceed its threshold. */
NEST(column_exceedances, n * m, IN(int16_t, a, n * m), IN(int16_t, limits, m), OUT(int32_t, counts, m))
{
    for (int j = 0; j < m; j++) {
        int count = 0;
        for (int i = 0; i < n; i++)
            count += a[i * m + j] > limits[j];
        counts[j] = count;
    }
}

/* The product of two matrices of truth values. */
NEST(boolean_product, n * m * k, SPARSE(uint8_t, a, n * k), IN(uint8_t, b, k * m), OUT(uint8_t, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            for (int l = 0; l < k; l++)
                c[i * m + j] |= a[i * k + l] & b[l * m + j];
}

/* The quadratic form of each of several vectors. */
NEST(quadratic_forms, n * m * m, IN(double, q, m * m), IN(double, x, n * m), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < m; j++)
            for (int l = 0; l < m; l++)
                sum += x[i * m + j] * q[j * m + l] * x[i * m + l];
        y[i] = sum;
    }
}

/* Sums over the middle index of a tensor. */
NEST(middle_sums, n * m * k, IN(double, a, n * m * k), OUT(double, s, n * k))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++)
                s[i * k + l] += a[(i * m + j) * k + l];
}

/* The three indices of a tensor, reversed. */
NEST(reverse_axes, n * m * k, IN(int32_t, a, n * m * k), OUT(int32_t, b, n * m * k))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            for (int l = 0; l < k; l++)
                b[(l * m + j) * n + i] = a[(i * m + j) * k + l];
}

/* The number of monotone paths to each cell, weighted. */
NEST(lattice_paths, n * m, IN(uint32_t, w, (n + 1) * (m + 1)), OUT(uint32_t, p, (n + 1) * (m + 1)))
{
    for (int j = 1; j <= m; j++)
        for (int i = 1; i <= n; i++)
            p[i * (m + 1) + j] = (p[(i - 1) * (m + 1) + j] + p[i * (m + 1) + j - 1]) * w[i * (m + 1) + j];
}

/* A rank-two update of a lower triangle. */
NEST(triangle_update, n * n / 2, IN(double, x, n), IN(double, y, n), OUT(double, a, n * n))
{
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++)
            a[i * n + j] += x[i] * y[j] + y[i] * x[j];
}

/* The field of each source at each point of a line. */
NEST(line_fields, n * m, IN(float, x, n), IN(float, sources, m), IN(float, charges, m), OUT(float, e, n))
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < m; j++) {
            float d = x[i] - sources[j];
            sum += charges[j] / (d * d + 1);
        }
        e[i] = sum;
    }
}

/* The cheapest seam down an image. */
NEST(seam_costs, n * m, IN(int32_t, e, (n + 1) * (m + 2)), OUT(int32_t, c, (n + 1) * (m + 2)))
{
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            int a = c[(i - 1) * (m + 2) + j - 1], b = c[(i - 1) * (m + 2) + j], d = c[(i - 1) * (m + 2) + j + 1];
            int least = a < b ? a : b;
            c[i * (m + 2) + j] = (least < d ? least : d) + e[i * (m + 2) + j];
        }
}

/* A' x, on rows behind pointers. */
NEST(rows_transposed_vector, n * m, IN_ROWS(float, a, n, m), IN(float, x, n), OUT(float, y, m))
{
    for (int j = 0; j < m; j++) {
        float sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[i][j] * x[i];
        y[j] = sum;
    }
}

/* Several channels of sound, mixed into others. */
NEST(channel_mix, n * m * k, IN(int16_t, in, n * k), IN(int16_t, gains, m * k), OUT(int16_t, out, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++)
                sum += in[i * k + l] * gains[j * k + l];
            out[i * m + j] = sum >> 8;
        }
}

/* Each row of a matrix, scaled by a complex weight and summed down the columns. */
NEST(complex_column_sums, n * m, IN(complex_double, a, n * m), IN(double, w, n), OUT(complex_double, s, m))
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            s[j] += w[i] * a[i * m + j];
}

/* Sums over a sliding window down each column. */
NEST(window_sums, n * m * k, IN(double, a, (n + k) * m), OUT(double, s, n * m))
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int l = 0; l < k; l++)
                sum += a[(i + l) * m + j];
            s[i * m + j] = sum;
        }
}

/* Clenshaw's recurrence at several points. */
NEST(chebyshev_series, n * m, IN(double, c, m), IN(double, x, n), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double b1 = 0, b2 = 0;
        for (int j = 0; j < m; j++) {
            double b0 = 2 * x[i] * b1 - b2 + c[j];
            b2 = b1;
            b1 = b0;
        }
        y[i] = b1 - x[i] * b2;
    }
}
