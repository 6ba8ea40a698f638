// Marked like modelling.c.
#include <cstdio>
#include <vector>

using Rows = std::vector<std::vector<unsigned>>;

__attribute__((noinline)) void product(Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < a.size(); i++) // both
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < a[i].size(); k++) c[i][j] += a[i][k] * b[k][j];
}

__attribute__((noinline)) void running_sum(Rows &a) {
  unsigned sum = 0;
  for (auto &row : a) // both
    for (auto &cell : row) cell = sum = 3 * sum + cell;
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
}
