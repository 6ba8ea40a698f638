/*
 * Nests with assertions and bounds checks. A comment on a nest's first line says which versions of it run: `new`
 * alone, or `both` where some call fails a check, and must do so in the original loops after the same stores.
 */
#include <csetjmp>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

#define KERNEL __attribute__((noinline))
#define CHECK(test) ((test) ? (void)0 : fail(__LINE__))
using Row = std::vector<unsigned>;
using Rows = std::vector<Row>;

static std::jmp_buf recovery;
[[noreturn]] KERNEL static void fail(long where) {
  std::printf("failed at %ld\n", where);
  std::longjmp(recovery, 1);
}

struct Grid {
  long rows, columns;
  unsigned *cells;
  unsigned &operator()(long i, long j) const {
    CHECK(i >= 0 && i < rows && j >= 0 && j < columns);
    return cells[i * columns + j];
  }
};

KERNEL void asserted_product(int n, int m, const Grid &c, const Grid &a, const Grid &b) {
  for (int i = 0; i < n; i++) // both: no assertion or bounds check fails
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++) c(i, j) += a(i, k) * b(k, j);
}

// The grid is null where the first check fails, so its fields must not be read ahead of that check.
KERNEL void checked_pointer(int n, int limit, const Grid *grid, unsigned *v) {
  for (int i = 0; i < n; i++) // both
    for (int j = 0; j < n; j++) {
      v[i * n + j] += 1;
      CHECK(i + j < limit);
      v[i * n + j] += grid->cells[j];
    }
}

KERNEL void checked_by_product(int n, int limit, const Grid *grid, unsigned *v) {
  for (int i = 0; i < n; i++) // both: no assertion or bounds check fails
    for (int j = 0; j < n; j++) {
      CHECK(j * n + i < limit);
      v[i * n + j] += grid->rows;
    }
}

KERNEL unsigned failure_shows_sum(int n, int limit, const unsigned *v) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) // both
    for (int j = 0; j < n; j++) {
      sum = 3 * sum + v[j * n + i];
      if (i + j > limit) fail(sum);
    }
  return sum;
}

KERNEL void rows_at(size_t n, size_t m, Rows &to, const Rows &from) {
  for (size_t j = 0; j < m; j++) // both
    for (size_t i = 0; i < n; i++) to.at(i).at(j) += from.at(i).at(j);
}

KERNEL void counted_rows_at(size_t m, Rows &to) {
  for (size_t j = 0; j < m; j++) // both
    for (size_t i = 0; i < to.size(); i++) to[i].at(j) += i * j;
}

// Both are called with more rows than exist, and throw at the first: the lengths of the others must not be read.
KERNEL void unchecked_rows_at(size_t n, size_t m, Row *to) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) to[i].at(j) += i * j;
}

KERNEL void rows_before_check(size_t n, const Row *from, Row &to) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < from[i].size(); j++) to.at(j) += from[i][j];
}

/** Three rows, the last of which ends where memory does. */
static Row *rows_at_end_of_page(size_t length) {
  const size_t page = sysconf(_SC_PAGESIZE);
  char *memory = (char *)mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + page, page, PROT_NONE);
  Row *rows = (Row *)(memory + page) - 3;
  for (int i = 0; i < 3; i++) new (rows + i) Row(length, 7);
  return rows;
}

KERNEL void flat_at(size_t n, size_t m, Row &to, const Row &from) {
  for (size_t j = 0; j < m; j++) // both
    for (size_t i = 0; i < n; i++) to.at(i * m + j) += from.at(j * n + i);
}

// LLVM takes the check on `c` out of the innermost loop.
KERNEL void product_at(int n, int m, Row &c, int columns, const Row &a, const Row &b) {
  for (int i = 0; i < n; i++) // both
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++) c.at(i * columns + j) += a.at(i * m + k) * b.at(k * m + j);
}

KERNEL unsigned two_nests(size_t n, size_t m, Row &v, const Row &w) {
  Row local(n + m, 5);
  unsigned sum = 0;
  for (size_t i = 0; i < n; i++) // both
    for (size_t j = 0; j < m; j++) sum += local[i + j] * w.at(i + j);
  std::puts("between");
  for (size_t i = 0; i < n; i++) // both
    for (size_t j = 0; j < m; j++) v.at(i + j) += sum + j;
  return sum;
}

static Row a(900), b(900), c(900);
static Rows p(20, Row(30)), q(20, Row(30));

template <class Action> static void run(Action action) {
  static unsigned state = 1;
  std::vector<Row *> all{&a, &b, &c};
  for (Rows *rows : {&p, &q})
    for (Row &row : *rows) all.push_back(&row);
  for (Row *row : all)
    for (unsigned &cell : *row) cell = (state = 1664525 * state + 1013904223) >> 8;
  try {
    if (!setjmp(recovery)) action();
  } catch (const std::out_of_range &error) {
    std::puts(error.what());
  }
  unsigned hash = 0;
  for (Row *row : all)
    for (unsigned cell : *row) hash = 31 * hash + cell;
  std::printf("%u\n", hash);
}

int main() {
  static volatile int n = 20, m = 30;
  static const Grid x{n, m, a.data()}, y{n, m, b.data()}, z{m, m, c.data()};
  static const Grid *volatile none = nullptr;
  for (int more : {0, 1}) {
    run([=] { asserted_product(n + more, m, x, y, z); });
    run([=] { asserted_product(n, m + more, x, y, z); });
    run([=] { checked_pointer(n, more ? 0 : 2 * n, more ? none : &y, a.data()); });
    run([=] { checked_by_product(n, more ? 0 : n * n, more ? none : &y, a.data()); });
    run([=] { std::printf("%u\n", failure_shows_sum(n, 2 * n - 2 - more, a.data())); });
    run([=] { rows_at(n + more, m, p, q); });
    run([=] { rows_at(n, m + more, p, q); });
    run([=] { counted_rows_at(m + more, p); });
    run([=] { flat_at(m + more, m, a, b); });
    run([=] { product_at(m, m, c, m + more, a, b); });
    run([=] { std::printf("%u\n", two_nests(n + more, 901 - n, a, b)); });
    run([=] { std::printf("%u\n", two_nests(n + more, 31 - n, p[0], b)); });
  }
  Row *last = rows_at_end_of_page(m + 1);
  run([=] { unchecked_rows_at(n, m + 2, last); });
  run([=] { rows_before_check(n, last, p[0]); });
  q[7].pop_back();
  run([] { rows_at(n, m, p, q); });
}
