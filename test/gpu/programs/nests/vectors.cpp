// Rows that are vectors.
#include "../nests.h"
#include <vector>

using Matrix = std::vector<std::vector<double>>;

// The object registers a destructor of its own, as the runtime does.
Matrix kept(1);

NEST void distances(const Matrix &points, Matrix &out, int n, int width) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < width; k++) out[i][j] += (points[i][k] - points[j][k]) * (points[i][k] - points[j][k]);
}

__attribute__((optnone)) int main() {
  int n = opaque(90), width = opaque(21);
  Matrix points(n, std::vector<double>(width)), out(n, std::vector<double>(n));
  for (auto &point : points)
    for (double &value : point) value = next_random();
  distances(points, out, n, width);
  for (int i = 0; i < n; i += 11) print_hash("row", out[i].data(), n * sizeof(double));
}
