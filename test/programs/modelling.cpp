// Marked like modelling.c.
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

using Rows = std::vector<std::vector<unsigned>>;

__attribute__((noinline)) void product(Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < a.size(); i++) // both
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < a[i].size(); k++) c[i][j] += a[i][k] * b[k][j];
}

__attribute__((noinline)) void running_sum(Rows &a) {
  unsigned sum = 0;
  for (auto &row : a) // both: all rows have one length
    for (auto &cell : row) cell = sum = 3 * sum + cell;
}

// LLVM 19 reloads the sizes and pointers of these behind each call of `sqrt` or `exp`, and carries them round in phis.
__attribute__((noinline)) std::vector<double> distances(const Rows &x) {
  std::vector<double> result(x.size() * x.size());
  for (size_t i = 0; i < x.size(); i++) // new
    for (size_t j = 0; j < x.size(); j++) {
      unsigned sum = 0;
      for (size_t k = 0; k < x[0].size(); k++) sum += (x[i][k] ^ x[j][k]) % 64;
      result[i * x.size() + j] = std::sqrt(sum - 0.5);
    }
  return result;
}

struct Solver {
  int n;
  std::vector<double> now, next;

  __attribute__((noinline)) void run(int steps) {
    for (int step = 0; step < steps; step++) {
      for (int j = 1; j < n - 1; j++) // new
        for (int i = 1; i < n - 1; i++) next[i * n + j] = std::exp(-now[i * n + j - 1]) + now[(i + 1) * n + j];
      now.swap(next);
      std::printf("%a\n", now[n + 2]);
    }
  }
};

// The first bound is an earlier copy of the later ones, and is stale unless `added` is zero.
__attribute__((noinline)) void stale_bound(int &columns, int added, int n, unsigned char *v) {
  int bound = columns;
  columns += added;
  for (int i = 0; i < n; i++) { // both: a size or pointer is unchanged
    int j = 0;
    do v[j * n + i] += i + j;
    while (++j < bound);
    bound = columns;
  }
}

// A store of a byte may change any pointer, so `from[0]` is loaded in the nest, for its size and as a row.
using Image = std::vector<std::vector<unsigned char>>;
__attribute__((noinline)) void rotate(const Image &from, Image &to) {
  for (size_t y = 0; y < from.size(); y++) // new
    for (size_t x = 0; x < from[0].size(); x++) to[x][from.size() - 1 - y] = from[y][x] + y;
}

// Both arms use the row above, at different cells.
__attribute__((noinline)) void common_subsequence(const std::string &a, const std::string &b, Rows &d) {
  for (size_t i = 1; i <= a.size(); i++) // new
    for (size_t j = 1; j <= b.size(); j++)
      d[i][j] = a[i - 1] == b[j - 1] ? d[i - 1][j - 1] + 1 : std::max(d[i - 1][j], d[i][j - 1]);
}

__attribute__((noinline)) unsigned announce(const std::string &text) { return text.at(1); }

// With fixed bounds and a destructor pending, the loop is entered straight from the call.
__attribute__((noinline)) void after_call(const char *name, unsigned (*v)[64]) {
  const std::string text = name;
  const unsigned first = announce(text);
  for (int j = 0; j < 64; j++) // new
    for (int i = 0; i < 200; i++) v[i][j] = 3 * v[i][j] + (first ^ i) + j;
}

int main() {
  volatile size_t side = 19;
  Rows a(side, std::vector<unsigned>(side, 1)), b = a, c = a;
  for (int round = 0; round < 2; round++) {
    running_sum(a);
    product(c, a, b);
    for (const auto &row : c) std::printf("%u %u\n", row.front(), row.back());
    a.back().pop_back();
  }
  common_subsequence("polyhedral loops", "parallel pools", c);
  static unsigned table[200][64];
  after_call("table", table);
  std::printf("%u %u\n", table[199][63], table[7][1]);
  Solver solver{int(side), distances(c), distances(c)};
  solver.run(3);
  Image image(side, std::vector<unsigned char>(side * side, 1)), rotated(side * side, std::vector<unsigned char>(side));
  int columns = side - 5;
  for (int added : {0, 2}) stale_bound(columns, added, side, image[added].data());
  rotate(image, rotated);
  for (const auto &row : rotated) std::printf("%d %d\n", row[side - 1], row[side - 3]);
}
