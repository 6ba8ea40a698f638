#include <algorithm>
#include <cstring>
#include <vector>

#include "problem.h"

class Matrix {
public:
    Matrix(const double *cells, size_t rows, size_t cols) : rows_(rows), cols_(cols), cells_(cells, cells + rows * cols) {}
    size_t rows() const { return rows_; }
    size_t cols() const { return cols_; }
    double &operator()(size_t i, size_t j) { return cells_[i * cols_ + j]; }
    double operator()(size_t i, size_t j) const { return cells_[i * cols_ + j]; }
    void copyTo(double *cells) const { std::memcpy(cells, cells_.data(), cells_.size() * sizeof(double)); }

private:
    size_t rows_, cols_;
    std::vector<double> cells_;
};

using Vector = std::vector<double>;
using Rows = std::vector<Vector>;

static Rows toRows(const double *cells, size_t rows, size_t cols)
{
    Rows result;
    for (size_t i = 0; i < rows; i++)
        result.emplace_back(cells + i * cols, cells + (i + 1) * cols);
    return result;
}

static void copyTo(double *cells, const Rows &rows)
{
    for (const Vector &row : rows)
        cells = std::copy(row.begin(), row.end(), cells);
}

// == product_cpp_class
KERNEL void product(const Matrix &a, const Matrix &b, Matrix &c)
{
    for (size_t i = 0; i < a.rows(); i++)
        for (size_t j = 0; j < b.cols(); j++) {
            c(i, j) = 0;
            for (size_t k = 0; k < a.cols(); k++)
                c(i, j) += a(i, k) * b(k, j);
        }
}
RUN(product_cpp_class)
{
    Matrix left(a, n, p), right(b, p, m), result(c, n, m);
    TIMED(product(left, right, result));
    result.copyTo(c);
}

// == product_cpp_nested_vectors
KERNEL void product(const Rows &a, const Rows &b, Rows &c)
{
    for (size_t i = 0; i < a.size(); i++)
        for (size_t j = 0; j < b[0].size(); j++) {
            double sum = 0;
            for (size_t k = 0; k < b.size(); k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}
RUN(product_cpp_nested_vectors)
{
    Rows left = toRows(a, n, p), right = toRows(b, p, m), result = toRows(c, n, m);
    TIMED(product(left, right, result));
    copyTo(c, result);
}

// == product_cpp_iterators
KERNEL void product(int n, int m, int p, const Vector &a, const Vector &b, Vector &c)
{
    auto out = c.begin();
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            auto row = a.begin() + i * p;
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += *row++ * b[k * m + j];
            *out++ = sum;
        }
}
RUN(product_cpp_iterators)
{
    Vector left(a, a + n * p), right(b, b + p * m), result(n * m);
    TIMED(product(n, m, p, left, right, result));
    std::copy(result.begin(), result.end(), c);
}

// == filter_cpp_class
KERNEL void filter(const Matrix &in, Matrix &out, double gain, double decay)
{
    for (size_t x = 0; x < in.cols(); x++) {
        out(0, x) = gain * in(0, x);
        for (size_t y = 1; y < in.rows(); y++)
            out(y, x) = gain * in(y, x) + decay * out(y - 1, x);
    }
}
RUN(filter_cpp_class)
{
    Matrix in(a, n, m), out(c, n, m);
    TIMED(filter(in, out, b[0], b[1]));
    out.copyTo(c);
}

// == filter_cpp_nested_vectors
KERNEL void filter(const Rows &in, Rows &out, double gain, double decay)
{
    for (size_t x = 0; x < in[0].size(); x++) {
        double state = 0;
        for (size_t y = 0; y < in.size(); y++)
            out[y][x] = state = gain * in[y][x] + decay * state;
    }
}
RUN(filter_cpp_nested_vectors)
{
    Rows in = toRows(a, n, m), out = toRows(c, n, m);
    TIMED(filter(in, out, b[0], b[1]));
    copyTo(c, out);
}

// == filter_cpp_range_for
KERNEL void filter(const Rows &in, size_t width, Vector &out, double gain, double decay)
{
    for (size_t x = 0; x < width; x++) {
        double state = 0;
        size_t at = x;
        for (const Vector &row : in) {
            out[at] = state = gain * row[x] + decay * state;
            at += width;
        }
    }
}
RUN(filter_cpp_range_for)
{
    Rows in = toRows(a, n, m);
    Vector out(n * m);
    TIMED(filter(in, m, out, b[0], b[1]));
    std::copy(out.begin(), out.end(), c);
}

// == solve_cpp_class
KERNEL void solve(const Matrix &l, Matrix &x)
{
    for (size_t j = 0; j < x.cols(); j++)
        for (size_t k = 0; k < l.rows(); k++) {
            x(k, j) /= l(k, k);
            for (size_t i = k + 1; i < l.rows(); i++)
                x(i, j) -= l(i, k) * x(k, j);
        }
}
RUN(solve_cpp_class)
{
    Matrix l(a, n, n), x(c, n, m);
    TIMED(solve(l, x));
    x.copyTo(c);
}

// == solve_cpp_nested_vectors
KERNEL void solve(const Rows &l, Rows &x)
{
    for (size_t i = 0; i < l.size(); i++)
        for (size_t j = 0; j < x[i].size(); j++) {
            for (size_t k = 0; k < i; k++)
                x[i][j] -= l[i][k] * x[k][j];
            x[i][j] /= l[i][i];
        }
}
RUN(solve_cpp_nested_vectors)
{
    Rows l = toRows(a, n, n), x = toRows(c, n, m);
    TIMED(solve(l, x));
    copyTo(c, x);
}

// == solve_cpp_second_vector
KERNEL void solve(int n, int m, const Vector &l, const Vector &b, Vector &x)
{
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            double rest = b[i * m + j];
            for (int k = 0; k < i; k++)
                rest -= l[i * n + k] * x[k * m + j];
            x[i * m + j] = rest / l[i * n + i];
        }
}
RUN(solve_cpp_second_vector)
{
    Vector l(a, a + n * n), sides(c, c + n * m), x(n * m);
    TIMED(solve(n, m, l, sides, x));
    std::copy(x.begin(), x.end(), c);
}
