/* Stencils, running sums and dynamic programs. */
#include "../nest.h"

/* Pairs of Jacobi steps, back and forth between two planes. */
NEST(jacobi, 2 * n * m * k, IN(double, f, (n + 2) * (m + 2)), OUT(double, u, (n + 2) * (m + 2)),
     OUT(double, v, (n + 2) * (m + 2)))
{
    int w = m + 2;
    for (int t = 0; t < k; t++) {
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= m; j++)
                v[i * w + j] = f[i * w + j] +
                               0.25 * (u[(i - 1) * w + j] + u[(i + 1) * w + j] + u[i * w + j - 1] + u[i * w + j + 1]);
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= m; j++)
                u[i * w + j] = f[i * w + j] +
                               0.25 * (v[(i - 1) * w + j] + v[(i + 1) * w + j] + v[i * w + j - 1] + v[i * w + j + 1]);
    }
}

/* m steps along a rod, each copied back. */
NEST(heated_rod, 2 * n * m, IN(float, f, n + 2), OUT(float, u, n + 2), OUT(float, v, n + 2))
{
    for (int t = 0; t < m; t++) {
        for (int i = 1; i <= n; i++)
            v[i] = f[i] + 0.3f * (u[i - 1] + u[i] + u[i + 1]);
        for (int i = 1; i <= n; i++)
            u[i] = v[i];
    }
}

/* One sweep in place. */
NEST(gauss_seidel, 3 * n * m, IN(double, f, (n + 2) * (m + 2)), OUT(double, u, (n + 2) * (m + 2)))
{
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++)
            u[i * (m + 2) + j] = f[i * (m + 2) + j] + 0.2 * (u[(i - 1) * (m + 2) + j] + u[(i + 1) * (m + 2) + j] +
                                                             u[i * (m + 2) + j - 1] + u[i * (m + 2) + j + 1]);
}

/* Second differences across planes, with the loops in the wrong order. */
NEST(plane_differences, n * m * k, IN(double, u, (n + 2) * m * k), OUT(double, d, n * m * k))
{
    for (int l = 0; l < k; l++)
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n; i++)
                d[(i * m + j) * k + l] =
                    u[(i * m + j) * k + l] - 2 * u[((i + 1) * m + j) * k + l] + u[((i + 2) * m + j) * k + l];
}

/* A recursive filter along each row. */
NEST(row_filter, 2 * n * m, IN(float, x, n * m), OUT(float, y, n * m))
{
    for (int i = 0; i < n; i++) {
        float state = 0;
        for (int j = 0; j < m; j++)
            y[i * m + j] = state = 0.75f * state + x[i * m + j];
    }
}

/* Running sums along the rows, in integers. */
NEST(row_prefix_sums, n * m, IN(uint32_t, x, n * m), OUT(uint32_t, y, n * m))
{
    for (int i = 0; i < n; i++) {
        uint32_t sum = 0;
        for (int j = 0; j < m; j++)
            y[i * m + j] = sum += x[i * m + j];
    }
}

/* Running sums down the columns. */
NEST(column_prefix_sums, n * m, IN(double, x, n * m), OUT(double, y, n * m))
{
    for (int j = 0; j < m; j++) {
        double sum = 0;
        for (int i = 0; i < n; i++)
            y[i * m + j] = sum += x[i * m + j];
    }
}

/* The longest common subsequence. */
NEST(common_subsequence, 2 * n * m, IN(uint8_t, a, n), IN(uint8_t, b, m), OUT(int32_t, t, (n + 1) * (m + 1)))
{
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            int up = t[(i - 1) * (m + 1) + j], left = t[i * (m + 1) + j - 1];
            t[i * (m + 1) + j] = a[i - 1] == b[j - 1] ? t[(i - 1) * (m + 1) + j - 1] + 1 : up > left ? up : left;
        }
}

/* Dynamic time warping. */
NEST(time_warping, 3 * n * m, IN(float, a, n), IN(float, b, m), OUT(float, t, (n + 1) * (m + 1)))
{
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            float up = t[(i - 1) * (m + 1) + j], left = t[i * (m + 1) + j - 1], both = t[(i - 1) * (m + 1) + j - 1];
            float least = up < left ? up : left;
            t[i * (m + 1) + j] = fabsf(a[i - 1] - b[j - 1]) + (both < least ? both : least);
        }
}

/* Shortest paths between all pairs. */
NEST(all_pairs, n * n * n, OUT(int32_t, d, n * n))
{
    for (int l = 0; l < n; l++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                int through = d[i * n + l] + d[l * n + j];
                d[i * n + j] = through < d[i * n + j] ? through : d[i * n + j];
            }
}

/* The forward pass of a hidden Markov model with m states, in scores. */
NEST(viterbi, n * m * m, IN(float, step, m * m), IN(float, emit, n * m), OUT(float, score, (n + 1) * m))
{
    for (int t = 0; t < n; t++)
        for (int j = 0; j < m; j++) {
            float most = -INFINITY;
            for (int l = 0; l < m; l++) {
                float way = score[t * m + l] + step[l * m + j];
                most = way > most ? way : most;
            }
            score[(t + 1) * m + j] = most + emit[t * m + j];
        }
}
