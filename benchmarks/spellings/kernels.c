#include <string.h>

#include "problem.h"

typedef struct {
    int rows, cols;
    double *data;
} matrix;

// == product_c_arrays
KERNEL void product_arrays(int n, int m, int p, double a[n][p], double b[p][m], double c[n][m])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            c[i][j] = 0;
            for (int k = 0; k < p; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}
RUN(product_c_arrays) { TIMED(product_arrays(n, m, p, (void *)a, (void *)b, (void *)c)); }

// == product_c_leading_dimensions
KERNEL void product_leading(int n, int m, int p, const double *a, int lda, const double *b, int ldb, double *c, int ldc)
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * lda + k] * b[k * ldb + j];
            c[i * ldc + j] = sum;
        }
}
RUN(product_c_leading_dimensions) { TIMED(product_leading(n, m, p, a, p, b, m, c, m)); }

// == product_c_unsigned_memset
KERNEL void product_memset(unsigned n, unsigned m, unsigned p, const double *a, const double *b, double *c)
{
    for (unsigned i = 0; i < n; i++) {
        memset(&c[i * m], 0, m * sizeof *c);
        for (unsigned k = 0; k < p; k++) {
            double factor = a[i * p + k];
            for (unsigned j = 0; j < m; j++)
                c[i * m + j] += factor * b[k * m + j];
        }
    }
}
RUN(product_c_unsigned_memset) { TIMED(product_memset(n, m, p, a, b, c)); }

// == product_c_walking_pointers
KERNEL void product_walking(size_t n, size_t m, size_t p, const double *a, const double *b, double *c)
{
    for (size_t i = 0; i < n; i++, a += p)
        for (size_t j = 0; j < m; j++) {
            const double *left = a, *right = b + j;
            double sum = 0;
            for (size_t k = p; k > 0; k--, right += m)
                sum += *left++ * *right;
            *c++ = sum;
        }
}
RUN(product_c_walking_pointers) { TIMED(product_walking(n, m, p, a, b, c)); }

// == product_c_struct
KERNEL void product_struct(const matrix *a, const matrix *b, matrix *c)
{
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < b->cols; j++) {
            double sum = 0;
            for (int k = 0; k < a->cols; k++)
                sum += a->data[i * a->cols + k] * b->data[k * b->cols + j];
            c->data[i * c->cols + j] = sum;
        }
}
RUN(product_c_struct) { TIMED(product_struct(&(matrix){n, p, a}, &(matrix){p, m, b}, &(matrix){n, m, c})); }

// == product_c_row_pointers
KERNEL void product_rows(int n, int m, int p, double **a, double **b, double **c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            c[i][j] = 0;
            for (int k = 0; k < p; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}
RUN(product_c_row_pointers) { TIMED(product_rows(n, m, p, rows_of(a, n, p), rows_of(b, p, m), rows_of(c, n, m))); }

// == filter_c_arrays
KERNEL void filter_arrays(int h, int w, double gain, double decay, double in[h][w], double out[h][w])
{
    for (int x = 0; x < w; x++) {
        out[0][x] = gain * in[0][x];
        for (int y = 1; y < h; y++)
            out[y][x] = gain * in[y][x] + decay * out[y - 1][x];
    }
}
RUN(filter_c_arrays) { TIMED(filter_arrays(n, m, b[0], b[1], (void *)a, (void *)c)); }

// == filter_c_scalar_state
KERNEL void filter_state(int h, int w, int stride, const double *weights, const double *in, double *out)
{
    for (int x = 0; x < w; x++) {
        double state = 0;
        for (int y = 0; y < h; y++) {
            state = weights[0] * in[y * stride + x] + weights[1] * state;
            out[y * stride + x] = state;
        }
    }
}
RUN(filter_c_scalar_state) { TIMED(filter_state(n, m, m, b, a, c)); }

// == filter_c_unsigned_padding
KERNEL void filter_padding(unsigned h, unsigned w, double gain, double decay, const double *in, double *out)
{
    for (unsigned x = 0; x < w; x++)
        for (unsigned y = 0; y < h; y++) {
            double above = y > 0 ? out[(y - 1) * w + x] : 0;
            out[y * w + x] = gain * in[y * w + x] + decay * above;
        }
}
RUN(filter_c_unsigned_padding) { TIMED(filter_padding(n, m, b[0], b[1], a, c)); }

// == filter_c_walking_pointers
KERNEL void filter_walking(size_t h, size_t w, double gain, double decay, const double *in, double *out)
{
    for (size_t x = 0; x < w; x++) {
        const double *from = in++;
        double *to = out++, state = 0;
        for (size_t left = h; left > 0; left--, from += w, to += w)
            *to = state = gain * *from + decay * state;
    }
}
RUN(filter_c_walking_pointers) { TIMED(filter_walking(n, m, b[0], b[1], a, c)); }

// == filter_c_struct
KERNEL void filter_struct(const matrix *in, matrix *out, double gain, double decay)
{
    for (int x = 0; x < in->cols; x++)
        for (int y = 0; y < in->rows; y++) {
            out->data[y * out->cols + x] = gain * in->data[y * in->cols + x];
            if (y == 0)
                continue;
            out->data[y * out->cols + x] += decay * out->data[(y - 1) * out->cols + x];
        }
}
RUN(filter_c_struct) { TIMED(filter_struct(&(matrix){n, m, a}, &(matrix){n, m, c}, b[0], b[1])); }

// == filter_c_row_pointers
KERNEL void filter_rows(int h, int w, double gain, double decay, double **in, double **out)
{
    for (int x = 0; x < w; x++) {
        double state = 0;
        for (int y = 0; y < h; y++)
            out[y][x] = state = gain * in[y][x] + decay * state;
    }
}
RUN(filter_c_row_pointers) { TIMED(filter_rows(n, m, b[0], b[1], rows_of(a, n, m), rows_of(c, n, m))); }

// == solve_c_arrays
KERNEL void solve_arrays(int n, int m, double l[n][n], double x[n][m])
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            for (int k = 0; k < i; k++)
                x[i][j] -= l[i][k] * x[k][j];
            x[i][j] /= l[i][i];
        }
}
RUN(solve_c_arrays) { TIMED(solve_arrays(n, m, (void *)a, (void *)c)); }

// == solve_c_leading_dimensions
KERNEL void solve_leading(int n, int m, const double *l, int ldl, double *x, int ldx)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double rest = x[i * ldx + j];
            for (int k = 0; k < i; k++)
                rest -= l[i * ldl + k] * x[k * ldx + j];
            x[i * ldx + j] = rest / l[i * ldl + i];
        }
}
RUN(solve_c_leading_dimensions) { TIMED(solve_leading(n, m, a, n, c, m)); }

// == solve_c_unsigned_condition
KERNEL void solve_condition(unsigned n, unsigned m, const double *l, double *x)
{
    for (unsigned j = 0; j < m; j++)
        for (unsigned i = 0; i < n; i++)
            for (unsigned k = 0; k <= i; k++) {
                if (k != i)
                    x[i * m + j] -= l[i * n + k] * x[k * m + j];
                else
                    x[i * m + j] /= l[i * n + i];
            }
}
RUN(solve_c_unsigned_condition) { TIMED(solve_condition(n, m, a, c)); }

// == solve_c_walking_pointers
KERNEL void solve_walking(size_t n, size_t m, const double *l, double *x)
{
    for (size_t j = 0; j < m; j++)
        for (size_t i = 0; i < n; i++) {
            const double *entry = l + i * n;
            double *unknown = x + j, rest = x[i * m + j];
            for (size_t k = 0; k < i; k++, unknown += m)
                rest -= *entry++ * *unknown;
            *unknown = rest / *entry;
        }
}
RUN(solve_c_walking_pointers) { TIMED(solve_walking(n, m, a, c)); }

// == solve_c_struct
KERNEL void solve_struct(const matrix *l, matrix *x)
{
    for (int k = 0; k < l->rows; k++) {
        for (int j = 0; j < x->cols; j++)
            x->data[k * x->cols + j] /= l->data[k * l->cols + k];
        for (int i = k + 1; i < l->rows; i++)
            for (int j = 0; j < x->cols; j++)
                x->data[i * x->cols + j] -= l->data[i * l->cols + k] * x->data[k * x->cols + j];
    }
}
RUN(solve_c_struct) { TIMED(solve_struct(&(matrix){n, n, a}, &(matrix){n, m, c})); }

// == solve_c_row_pointers
KERNEL void solve_rows(int n, int m, double **l, double **x)
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            double rest = x[i][j];
            for (int k = 0; k < i; k++)
                rest -= l[i][k] * x[k][j];
            x[i][j] = rest / l[i][i];
        }
}
RUN(solve_c_row_pointers) { TIMED(solve_rows(n, m, rows_of(a, n, n), rows_of(c, n, m))); }
