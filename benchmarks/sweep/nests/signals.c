/* Filters and correlations. */
#include "../nest.h"

/* A filter of m taps. */
NEST(fir_filter, n * m, IN(float, x, n + m), IN(float, h, m), OUT(float, y, n))
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < m; j++)
            sum += h[j] * x[i + m - 1 - j];
        y[i] = sum;
    }
}

/* The first m lags of an autocorrelation. */
NEST(autocorrelation, n * m, IN(double, x, n), OUT(double, r, m))
{
    for (int j = 0; j < m; j++) {
        double sum = 0;
        for (int i = j; i < n; i++)
            sum += x[i] * x[i - j];
        r[j] = sum;
    }
}

/* A cross-correlation of 16-bit samples at m lags. */
NEST(short_correlation, n * m, IN(int16_t, x, n + m), IN(int16_t, y, n), OUT(int32_t, r, m))
{
    for (int j = 0; j < m; j++) {
        int sum = 0;
        for (int i = 0; i < n; i++)
            sum += x[i + j] * y[i];
        r[j] = sum;
    }
}

/* The product of two polynomials. */
NEST(polynomial_product, n * m, IN(double, a, n), IN(double, b, m), OUT(double, c, n + m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            c[i + j] += a[i] * b[j];
}

/* A filter that keeps every other output. */
NEST(decimating_filter, n * m, IN(float, x, 2 * n + m), IN(float, h, m), OUT(float, y, n))
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < m; j++)
            sum += h[j] * x[2 * i + j];
        y[i] = sum;
    }
}

/* The greatest of each m neighbours. */
NEST(sliding_maximum, n * m, IN(int32_t, x, n + m), OUT(int32_t, y, n))
{
    for (int i = 0; i < n; i++) {
        int most = 0;
        for (int j = 0; j < m; j++)
            most = x[i + j] > most ? x[i + j] : most;
        y[i] = most;
    }
}

/* A window of k by k. */
NEST(convolution, n * m * k * k, IN(float, x, (n + k) * (m + k)), IN(float, w, k * k), OUT(float, y, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 0;
            for (int p = 0; p < k; p++)
                for (int q = 0; q < k; q++)
                    sum += w[p * k + q] * x[(i + p) * (m + k) + j + q];
            y[i * m + j] = sum;
        }
}

/* A filter of k taps down the columns of a picture of bytes. */
NEST(vertical_byte_filter, n * m * k, IN(uint8_t, x, (n + k) * m), IN(int16_t, h, k), OUT(uint8_t, y, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++)
                sum += h[l] * x[(i + l) * m + j];
            y[i * m + j] = (uint8_t)(sum >> 8);
        }
}

/* Three taps from each of k channels into each of m. */
NEST(channel_filter, 3 * n * m * k, IN(float, x, k * (n + 2)), IN(float, w, m * k * 3), OUT(float, y, m * n))
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            float sum = 0;
            for (int l = 0; l < k; l++)
                for (int t = 0; t < 3; t++)
                    sum += w[(j * k + l) * 3 + t] * x[l * (n + 2) + i + t];
            y[j * n + i] = sum;
        }
}

/* A polynomial of m coefficients at n points. */
NEST(horner, n * m, IN(double, x, n), IN(double, c, m), OUT(double, y, n))
{
    for (int i = 0; i < n; i++) {
        double value = 0;
        for (int j = 0; j < m; j++)
            value = value * x[i] + c[j];
        y[i] = value;
    }
}
