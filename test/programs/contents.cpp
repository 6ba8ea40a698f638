/*
 * Nests on pairs of floats, and nests whose models rest on the contents of arrays: that complex factors are finite,
 * or that a loop under a condition is never skipped. Marked like modelling.c.
 */
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

#define KERNEL __attribute__((noinline))
#define DRIVER __attribute__((optnone, noinline))
using Single = std::complex<float>;
using Double = std::complex<double>;
enum { SIDE = 32, CELLS = SIDE * SIDE };

struct Point {
  float x, y;
};
static Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
static Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
static Point operator*(Point a, float scale) { return {a.x * scale, a.y * scale}; }
static Point swapped(Point a) { return {a.y, a.x}; }

KERNEL void forces(int n, Point wind, const Point *at, Point *force) {
  const Point start = at[n] + wind;
  for (int i = 0; i < n; i++) { // new
    Point sum = start;
    for (int j = 0; j < n; j++) {
      const Point gap = at[j] - at[i] + wind;
      sum = sum + (gap.x > 0 ? swapped(gap) : gap) * (1 / (1 + gap.x * gap.x + gap.y * gap.y));
    }
    force[i] = sum - wind;
  }
}

KERNEL void copy_and_scale(int n, const Point *from, Point *to) {
  for (int j = 0; j < n; j++) // new
    for (int i = 1; i < n; i++) {
      to[i * n + j] = from[j * n + i];
      to[(i - 1) * n + j].y *= from[i].x;
      to[j] = to[(i - 1) * n + j];
      to[j].y *= -1;
    }
}

KERNEL void drift(int n, Point wind, Point *at) {
  for (int j = 0; j < n; j++) // new
    for (int i = 1; i < n; i++) at[i * n + j] = at[(i - 1) * n + j] + wind;
}

// The sum leaves the nest as a pair, so the nest is declined.
KERNEL Point total(int n, const Point *at) {
  Point sum{};
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) sum = sum + at[i * n + j];
  return sum;
}

KERNEL void conjugate_product(int n, const Single *a, const Single *b, Single *c) {
  for (int i = 0; i < n; i++) // both: are finite
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * std::conj(b[k * n + j]);
}

// The products with `alpha` and `beta` are not tested: their new code handles infinities itself.
template <class Number> KERNEL void scaled_product(int n, Number alpha, Number beta, const Number *a, Number *c) {
  for (int i = 0; i < n; i++) // both
    for (int j = 0; j < n; j++) {
      Number sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
      c[i * n + j] = alpha * sum + beta * c[i * n + j];
    }
}

KERNEL void filter(const std::vector<Single> &x, const std::vector<Single> &taps, std::vector<Single> &y) {
  for (size_t i = 0; i < y.size(); i++) { // both
    Single sum = 0;
    for (size_t k = 0; k < taps.size(); k++) sum += x[i + k] * taps[k];
    y[i] = sum;
  }
}

// Only the lower triangle exists, so the test must not read the rest.
KERNEL void triangular_product(int n, const Double *const *lower, const Double *b, Double *c) {
  for (int i = 0; i < n; i++) // new
    for (int j = 0; j < n; j++)
      for (int k = 0; k <= i; k++) c[i * n + j] += lower[i][k] * b[k * n + j];
}

KERNEL void skip_zeros(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++) // both: no loop is skipped
    for (int k = 0; k < n; k++)
      if (a[i * n + k] != 0)
        for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// The condition is on cells that the nest writes, so no scan can confirm it.
KERNEL void closure(int n, float *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      const float first = d[i * n + k];
      if (first == 0) continue;
      for (int j = 0; j < n; j++) d[i * n + j] = std::fmin(d[i * n + j], first + d[k * n + j] + 5);
    }
}

KERNEL void masked_sums(int n, const float *mask, const float *a, float *sums) {
  for (int j = 0; j < n; j++) { // both
    float sum = -1;
    if (mask[j] != 0) {
      sum = mask[j];
      for (int i = 0; i < n; i++) sum = sum / 2 + a[i * n + j];
      sums[n + j] = 1;
    }
    sums[j] += sum;
  }
}

// Where every loop is skipped, neither the size nor the rows exist.
KERNEL void skip_rows(int n, const int *m, const float *a, float *const *rows, float *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (a[i * n + k] != 0)
        for (int j = 0; j < *m; j++) c[i * n + j] += rows[k][j];
}

KERNEL void skip_absent_rows(int n, const float *a, float *const *rows, float *c) {
  for (int i = 0; i < n; i++) // both
    for (int k = 0; k < n; k++)
      if (a[i * n + k] != 0)
        for (int j = 0; j < n; j++) c[i * n + j] += rows[k][j];
}

static double storage[3][2 * CELLS];
static const double specials[] = {INFINITY, -INFINITY, NAN, 0, -0.0, 1, -2, 1e30, -1e200};

/** Fills the arrays with numbers of which one in `period` is not zero. */
template <class Real> DRIVER static void fill(int period = 1) {
  static unsigned state = 1;
  for (auto &array : storage)
    for (int i = 0; i < 2 * CELLS; i++) {
      state = 1664525 * state + 1013904223;
      ((Real *)array)[i] = i % period == 0 ? Real(2 * (int(state >> 24) % 17) - 15) / 3 : 0;
    }
}

template <class Real> DRIVER static void show(const Real *values, int count = 2 * CELLS) {
  unsigned long hash = 0;
  for (int i = 0; i < count; i++) {
    const double value = std::isnan(values[i]) ? 0.125 : values[i];
    unsigned long bits;
    std::memcpy(&bits, &value, sizeof bits);
    hash = 31 * hash + bits + (bits >> 32);
  }
  std::printf("%lx\n", hash);
}

template <class Real> DRIVER static void scale_by_specials() {
  using Number = std::complex<Real>;
  Number *a = (Number *)storage[0], *c = (Number *)storage[2];
  for (double real : specials)
    for (double imaginary : specials) {
      fill<Real>();
      for (int i = 0; i < 81; i++) c[i] = Number(specials[i / 9], specials[i % 9]);
      scaled_product<Number>(11, 2, Number(real, imaginary), a, c);
      show((Real *)c);
    }
  a[5] = Number(INFINITY, NAN);
  scaled_product<Number>(11, 2, 0, a, c);
  show((Real *)c);
}

/** Memory that ends with a page that cannot be read. */
DRIVER static Double *before_gap(int count) {
  const size_t page = sysconf(_SC_PAGESIZE);
  char *memory = (char *)mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + page, page, PROT_NONE);
  return (Double *)std::memcpy((Double *)(memory + page) - count, storage[0] + count, count * sizeof(Double));
}

DRIVER int main() {
  const int n = 29;
  float *a = (float *)storage[0], *b = (float *)storage[1], *c = (float *)storage[2];
  fill<float>();
  forces(n, {1, 2}, (Point *)a, (Point *)c), show(c);
  drift(n, {0.5f, -3}, (Point *)c), show(c);
  copy_and_scale(n, (Point *)a, (Point *)c), show(c);
  *(Point *)c = total(n, (Point *)a), show(c);

  // Huge factors overflow in the new code. An infinite one, in any part of either factor, takes the original.
  for (float special : {3e38f, INFINITY})
    for (float *part : {a, a + 2 * n * n - 1, b + 2 * n, b + 2 * n * n - 1}) {
      fill<float>();
      *part = special;
      if (special == INFINITY) part[(part - (part < b ? a : b)) % 2 ? -1 : 1] = NAN;
      conjugate_product(n, (Single *)a, (Single *)b, (Single *)c), show(c);
    }
  scale_by_specials<float>();
  scale_by_specials<double>();

  fill<float>();
  std::vector<Single> x((Single *)a, (Single *)a + 108), taps((Single *)b, (Single *)b + 9), y(100);
  filter(x, taps, y), show((float *)y.data(), 200);
  x.back() = Single(NAN, INFINITY);
  filter(x, taps, y), show((float *)y.data(), 200);

  fill<double>();
  Double *rows[n];
  for (int i = 0; i < n; i++) rows[i] = before_gap(i + 1);
  triangular_product(n, rows, (Double *)storage[1], (Double *)storage[2]), show(storage[2]);

  for (int period : {1, 5}) {
    fill<float>(period);
    b[7] = INFINITY;
    skip_zeros(n, a, b, c), show(c);
    closure(n, a), show(a);
    fill<float>(period);
    masked_sums(n, b, a, c), show(c);
  }
  fill<float>();
  float *starts[n];
  for (int i = 0; i < n; i++) starts[i] = b + i * n;
  skip_absent_rows(n, a, starts, c), show(c);
  a[n * n - 1] = 0, b[n * n - 1] = INFINITY;
  skip_zeros(n, a, b, c), show(c);
  std::memset(a, 0, sizeof storage[0]);
  skip_rows(n, nullptr, a, nullptr, c), show(c);
  skip_absent_rows(n, a, nullptr, c), show(c);
}
