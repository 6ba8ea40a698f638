/* Each listed operation, on subnormal numbers, zeros, infinities and halves. A NaN counts as any other NaN. */
#include "../nests.h"
#include <math.h>

#define OPERATIONS(name, T, suffix)                                                                  \
  void name(int n, const T *x, T out[][n][n]) {                                                      \
    for (int i = 0; i < n; i++)                                                                      \
      for (int j = 0; j < n; j++) {                                                                  \
        out[0][i][j] = x[i] / x[j];                                                                  \
        out[1][i][j] = x[i] * x[j] - x[j];                                                           \
        out[2][i][j] = sqrt##suffix(fabs##suffix(x[i] + x[j]));                                      \
        out[3][i][j] = copysign##suffix(floor##suffix(x[i]), x[j]) + ceil##suffix(x[j]);             \
        out[4][i][j] = rint##suffix(x[i] - x[j]) * trunc##suffix(x[j]) + round##suffix(x[i]) - nearbyint##suffix(x[j]); \
        out[5][i][j] = fmin##suffix(x[i], x[j]) + fmax##suffix(x[j], -x[i]) + 1;                     \
        out[6][i][j] = x[i] < x[j] ? (float)((double)x[i] * 1.1) : (T)(i * 1000003ull * j);          \
      }                                                                                              \
  }

NEST OPERATIONS(on_doubles, double, )
NEST OPERATIONS(on_floats, float, f)

NEST void on_integers(int n, const int *x, long out[][n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      out[0][i][j] = x[i] / (x[j] | 1) + x[i] % 7 + (unsigned)x[j] / 9;
      out[1][i][j] = (abs(x[i]) << (j & 15)) ^ (x[j] >> 2) ^ (x[i] > x[j] ? (short)x[i] : (uint8_t)x[j]);
      unsigned a = x[i], b = x[j], room = a + b < a ? -1 : a + b;
      out[3][i][j] = (a << 5 | a >> 27) + __builtin_rotateright32(a, b) + (a > b ? a - b : 0) + room;
      out[4][i][j] = __builtin_elementwise_add_sat((int)(a << 24), (int)(b << 24)) ^ __builtin_elementwise_sub_sat((int)(a << 24), (int)(b << 24));
      out[2][i][j] = (long)(x[i] * 0.37f) + (x[i] < x[j] ? x[i] : x[j]);
    }
}

__attribute__((optnone)) int main(void) {
  int n = opaque(120), cells = 7 * n * n;
  const double special[] = {0, -0.0, 0.5, 0.49999999999999994, 0.49999997f, -1.5, 2.5, 1e-310, -4e-324, 1e-40, -1e-45, 1e38, 1e308, INFINITY, -INFINITY, NAN};
  double *x = doubles(n), *wide = doubles(cells);
  float *y = floats(n), *narrow = floats(cells);
  for (unsigned at = 0; at < sizeof special / sizeof *special; at++) y[at] = x[at] = special[at];
  on_doubles(n, x, (void *)wide);
  on_floats(n, y, (void *)narrow);
  for (int at = 0; at < cells; at++) {
    if (isnan(wide[at])) wide[at] = NAN;
    if (isnan(narrow[at])) narrow[at] = NAN;
  }
  for (int at = 0; at < 7; at++) print_hash("doubles", wide + at * n * n, n * n * sizeof *wide);
  for (int at = 0; at < 7; at++) print_hash("floats", narrow + at * n * n, n * n * sizeof *narrow);
  on_integers(n, ints(n), (void *)wide);
  print_hash("integers", wide, 5 * n * n * sizeof(long));
}
