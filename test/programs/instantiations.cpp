// Two templates at several sizes each. LLVM unrolls the narrow instantiations completely.
#include <cstdio>
#include <vector>

template <int Width> __attribute__((noinline)) void multiply(int n, int p, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < Width; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * Width + j];
      c[i * Width + j] = sum;
    }
}

// The rows are longer than the loops, and only one of the two lengths differs among the instantiations.
template <int Side> __attribute__((noinline)) void turn(int, int, const float *a, const float *, float *c) {
  for (int j = 0; j < Side; j++)
    for (int i = 1; i < 200; i++) c[i * (Side + 3) + j] = c[(i - 1) * (Side + 3) + j] / 2 + a[i * Side + j];
}

static void run(void (*nest)(int, int, const float *, const float *, float *)) {
  std::vector<float> a(90000), b(90000), c(90000, 1);
  for (int i = 0; i < 90000; i++) a[i] = 1.0f / (1 + i % 7), b[i] = 1.0f / (1 + i % 11);
  nest(301, 203, a.data(), b.data(), c.data());
  std::fwrite(c.data(), sizeof(float), c.size(), stdout);
}

int main() {
  for (auto nest : {multiply<3>, multiply<5>, multiply<6>, multiply<7>, multiply<11>, multiply<37>, multiply<41>}) run(nest);
  for (auto nest : {turn<150>, turn<170>, turn<190>, turn<201>, turn<233>}) run(nest);
}
