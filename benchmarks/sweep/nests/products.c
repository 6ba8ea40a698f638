/* Products of matrices and tensors. */
#include "../nest.h"

/* C += A B with a unit-stride inner loop, which the plain build vectorizes. */
NEST(product, n * m * k, IN(double, a, n * k), IN(double, b, k * m), OUT(double, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[i * k + l] * b[l * m + j];
}

/* The textbook order, with the sum in a variable. */
NEST(product_by_sums, n * m * k, IN(float, a, n * k), IN(float, b, k * m), OUT(float, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 0;
            for (int l = 0; l < k; l++)
                sum += a[i * k + l] * b[l * m + j];
            c[i * m + j] = sum;
        }
}

/* A B', scaled and added to a scaled C. */
NEST(dot_products, n * m * k, IN(float, a, n * k), IN(float, b, m * k), OUT(float, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 0;
            for (int l = 0; l < k; l++)
                sum += a[i * k + l] * b[j * k + l];
            c[i * m + j] = 0.5f * c[i * m + j] + 2 * sum;
        }
}

/* A' B, as a sum of outer products. */
NEST(transposed_product, n * m * k, IN(double, a, k * n), IN(double, b, k * m), OUT(double, c, n * m))
{
    for (int l = 0; l < k; l++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[l * n + i] * b[l * m + j];
}

/* The lower triangle of A A'. */
NEST(gram_triangle, n * n * m / 2, IN(double, a, n * m), OUT(double, c, n * n))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int l = 0; l < m; l++)
                c[i * n + j] += a[i * m + l] * a[j * m + l];
}

/* An upper triangle times a full matrix. */
NEST(triangular_product, n * n * m / 2, IN(float, u, n * n), IN(float, b, n * m), OUT(float, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = i; l < n; l++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += u[i * n + l] * b[l * m + j];
}

/* A layer of a network: bias, product and rectifier. */
NEST(rectified_layer, n * m * k, IN(float, x, n * k), IN(float, w, m * k), IN(float, bias, m), OUT(float, y, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = bias[j];
            for (int l = 0; l < k; l++)
                sum += x[i * k + l] * w[j * k + l];
            y[i * m + j] = sum > 0 ? sum : 0;
        }
}

/* k products of order n. */
NEST(batch_of_products, k * n * n * n, IN(double, a, k * n * n), IN(double, b, k * n * n), OUT(double, c, k * n * n))
{
    for (int t = 0; t < k; t++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int l = 0; l < n; l++)
                    sum += a[(t * n + i) * n + l] * b[(t * n + l) * n + j];
                c[(t * n + i) * n + j] = sum;
            }
}

/* A matrix applied along the middle index of a tensor. */
NEST(mode_product, n * m * m * k, IN(double, x, n * m * k), IN(double, u, m * m), OUT(double, y, n * m * k))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            for (int l = 0; l < k; l++)
                for (int p = 0; p < m; p++)
                    y[(i * m + j) * k + l] += u[j * m + p] * x[(i * m + p) * k + l];
}

/* Squared distances between two sets of points. */
NEST(squared_distances, n * m * k, IN(float, p, n * k), IN(float, q, m * k), OUT(float, d, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 0;
            for (int l = 0; l < k; l++) {
                float gap = p[i * k + l] - q[j * k + l];
                sum += gap * gap;
            }
            d[i * m + j] = sum;
        }
}

/* Shortest paths of two steps. */
NEST(min_plus, n * m * k, IN(int32_t, a, n * k), IN(int32_t, b, k * m), OUT(int32_t, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++) {
                int through = a[i * k + l] + b[l * m + j];
                c[i * m + j] = through < c[i * m + j] ? through : c[i * m + j];
            }
}
