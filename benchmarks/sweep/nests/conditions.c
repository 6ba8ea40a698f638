/* Branches on data, and searches for the least. */
#include "../nest.h"

/* A product that skips the zeros of a sparse factor. */
NEST(skipping_product, n * m * k, SPARSE(double, a, n * k), IN(double, b, k * m), OUT(double, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            if (a[i * k + l] != 0)
                for (int j = 0; j < m; j++)
                    c[i * m + j] += a[i * k + l] * b[l * m + j];
}

/* The same test on a factor without zeros. */
NEST(skipping_dense_product, n * m * k, IN(float, a, n * k), IN(float, b, k * m), OUT(float, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            if (a[i * k + l] != 0)
                for (int j = 0; j < m; j++)
                    c[i * m + j] += a[i * k + l] * b[l * m + j];
}

/* A costly term for the few weights that are not zero. */
NEST(sparse_costly_sums, n * m, SPARSE(float, w, n * m), IN(float, x, m), OUT(float, y, n))
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < m; j++)
            if (w[i * m + j] != 0)
                sum += w[i * m + j] / sqrtf(1 + x[j] * x[j]);
        y[i] = sum;
    }
}

/* The sum of the positive cells of each row, which are every other one. */
NEST(positive_row_sums, 2 * n * m, IN(double, a, n * m), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] > 0)
                sum += a[i * m + j];
        y[i] = sum;
    }
}

/* Sums and counts of the cells that a sparse mask selects, by column. */
NEST(masked_column_sums, n * m, SPARSE(uint8_t, mask, n * m), IN(double, a, n * m), OUT(double, sums, m),
     OUT(int32_t, counts, m))
{
    for (int j = 0; j < m; j++) {
        double sum = 0;
        int count = 0;
        for (int i = 0; i < n; i++)
            if (mask[i * m + j])
                sum += a[i * m + j], count++;
        sums[j] = sum;
        counts[j] = count;
    }
}

/* The triangles at each edge of a sparse graph. */
NEST(sparse_triangles, n * n * n / 8, SPARSE(int32_t, edge, n * n), OUT(int32_t, counts, n * n))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (edge[i * n + j]) {
                int count = 0;
                for (int l = 0; l < n; l++)
                    count += edge[i * n + l] && edge[l * n + j];
                counts[i * n + j] = count;
            }
}

/* The place of each row's least cell. */
NEST(row_argmin, n * m, IN(float, a, n * m), OUT(int32_t, place, n))
{
    for (int i = 0; i < n; i++) {
        float least = INFINITY;
        int at = 0;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] < least)
                least = a[i * m + j], at = j;
        place[i] = at;
    }
}

/* The place of each column's greatest cell. */
NEST(column_argmax, n * m, IN(int32_t, a, n * m), OUT(int32_t, place, m))
{
    for (int j = 0; j < m; j++) {
        int most = -1, at = 0;
        for (int i = 0; i < n; i++)
            if (a[i * m + j] > most)
                most = a[i * m + j], at = i;
        place[j] = at;
    }
}

/* The nearest of m centres to each point. */
NEST(nearest_centre, n * m * k, IN(double, p, n * k), IN(double, centre, m * k), OUT(int32_t, nearest, n))
{
    for (int i = 0; i < n; i++) {
        double least = INFINITY;
        int at = 0;
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int l = 0; l < k; l++)
                sum += (p[i * k + l] - centre[j * k + l]) * (p[i * k + l] - centre[j * k + l]);
            if (sum < least)
                least = sum, at = j;
        }
        nearest[i] = at;
    }
}

/* The best of k ways, and which it was. */
NEST(best_ways, n * m * k, IN(float, a, n * k), IN(float, b, k * m), OUT(float, best, n * m),
     OUT(int32_t, way, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++)
                if (a[i * k + l] + b[l * m + j] > best[i * m + j]) {
                    best[i * m + j] = a[i * k + l] + b[l * m + j];
                    way[i * m + j] = l;
                }
}

/* For each point, how many others lie near it. */
NEST(near_neighbours, n * m, IN(float, x, n), IN(float, y, m), OUT(int32_t, counts, n))
{
    for (int i = 0; i < n; i++) {
        int count = 0;
        for (int j = 0; j < m; j++)
            if (fabsf(x[i] - y[j]) < 0.1f)
                count++;
        counts[i] = count;
    }
}
