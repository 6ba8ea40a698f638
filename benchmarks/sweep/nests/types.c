/* Elements from bytes to long double. */
#include "../nest.h"

/* A quantized layer. */
NEST(byte_dot_products, n * m * k, IN(int8_t, a, n * k), IN(int8_t, b, m * k), OUT(int32_t, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++)
                sum += a[i * k + l] * b[j * k + l];
            c[i * m + j] = sum;
        }
}

/* Sums of absolute differences between blocks. */
NEST(byte_distances, n * m * k, IN(uint8_t, a, n * k), IN(uint8_t, b, m * k), OUT(int32_t, d, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++)
                sum += abs(a[i * k + l] - b[j * k + l]);
            d[i * m + j] = sum;
        }
}

/* A picture turned by a quarter. */
NEST(rotate_bytes, n * m, IN(uint8_t, in, n * m), OUT(uint8_t, out, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            out[j * n + n - 1 - i] = in[i * m + j];
}

/* The brightest pixel of each column. */
NEST(byte_column_maxima, n * m, IN(uint8_t, a, n * m), OUT(uint8_t, top, m))
{
    for (int j = 0; j < m; j++) {
        uint8_t most = 0;
        for (int i = 0; i < n; i++)
            most = a[i * m + j] > most ? a[i * m + j] : most;
        top[j] = most;
    }
}

/* A product of 16-bit numbers with 32-bit sums. */
NEST(short_product, n * m * k, IN(int16_t, a, n * k), IN(int16_t, b, k * m), OUT(int32_t, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++)
                sum += a[i * k + l] * b[l * m + j];
            c[i * m + j] = sum;
        }
}

/* y = A x in integers, whose sums LLVM may reorder. */
NEST(integer_matrix_vector, n * m, IN(int32_t, a, n * m), IN(int32_t, x, m), OUT(int32_t, y, n))
{
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int j = 0; j < m; j++)
            sum += a[i * m + j] * x[j];
        y[i] = sum;
    }
}

/* A product modulo 2^64. */
NEST(wide_integer_product, n * m * k, IN(uint64_t, a, n * k), IN(uint64_t, b, k * m), OUT(uint64_t, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[i * k + l] * b[l * m + j];
}

/* Hamming distances between strings of bits. */
NEST(hamming_distances, n * m * k, IN(uint64_t, a, n * k), IN(uint64_t, b, m * k), OUT(int32_t, d, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++)
                sum += __builtin_popcountll(a[i * k + l] ^ b[j * k + l]);
            d[i * m + j] = sum;
        }
}

/* Floats, summed in double precision. */
NEST(mixed_dot_products, n * m * k, IN(float, a, n * k), IN(float, b, m * k), OUT(double, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int l = 0; l < k; l++)
                sum += (double)a[i * k + l] * b[j * k + l];
            c[i * m + j] = sum;
        }
}

/* No vectors hold this type, and x86 has only eight registers for it. */
NEST(long_double_product, 4 * n * n * n, IN(long_double, a, n * n), IN(long_double, b, n * n),
     OUT(long_double, c, n * n))
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            long double sum = 0;
            for (int l = 0; l < n; l++)
                sum += a[i * n + l] * b[l * n + j];
            c[i * n + j] = sum;
        }
}

/* Sums down the columns. */
NEST(long_double_column_sums, 4 * n * m, IN(long_double, a, n * m), OUT(long_double, y, m))
{
    for (int j = 0; j < m; j++) {
        long double sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[i * m + j];
        y[j] = sum;
    }
}

/* C's complex product, with its care for infinities. */
NEST(complex_product, 4 * n * m * k, IN(complex_double, a, n * k), IN(complex_double, b, k * m),
     OUT(complex_double, c, n * m))
{
    for (int i = 0; i < n; i++)
        for (int l = 0; l < k; l++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[i * k + l] * b[l * m + j];
}

/* A Fourier transform from a table. */
NEST(complex_matrix_vector, 4 * n * m, IN(complex_float, a, n * m), IN(complex_float, x, m), OUT(complex_float, y, n))
{
    for (int i = 0; i < n; i++) {
        complex_float sum = 0;
        for (int j = 0; j < m; j++)
            sum += a[i * m + j] * x[j];
        y[i] = sum;
    }
}

/* Complex numbers as pairs of floats. */
NEST(paired_correlation, 4 * n * m, IN(float, x, 2 * (n + m)), IN(float, h, 2 * m), OUT(float, y, 2 * n))
{
    for (int i = 0; i < n; i++) {
        float re = 0, im = 0;
        for (int j = 0; j < m; j++) {
            re += x[2 * (i + j)] * h[2 * j] + x[2 * (i + j) + 1] * h[2 * j + 1];
            im += x[2 * (i + j) + 1] * h[2 * j] - x[2 * (i + j)] * h[2 * j + 1];
        }
        y[2 * i] = re;
        y[2 * i + 1] = im;
    }
}
