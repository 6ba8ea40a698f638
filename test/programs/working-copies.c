/* Nests that run in a buffer of another layout, at sizes around the ends of their blocks. */
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { CELLS = 600 * 80 };

static double a[CELLS], b[CELLS], p[CELLS], q[CELLS], *rows[600];

KERNEL void nine_points(int steps, int n, int m, double *u) {
  for (int t = 0; t < steps; t++) // copied
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i * m + j] = (u[(i - 1) * m + j - 1] + u[(i - 1) * m + j + 1] + u[i * m + j - 1] + u[i * m + j] + u[i * m + j + 1] +
                        u[(i + 1) * m + j - 1] + 0.5 * u[(i + 1) * m + j + 1]) / 7;
}

KERNEL void relax_rows(int steps, int n, int m, const double *f, double **u) {
  for (int t = 1; t <= steps; t++) // copied
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i][j] = (u[i][j - 1] + u[i - 1][j] + u[i + 1][j] + u[i][j + 1] - f[i * m + j]) / (4 + t);
}

KERNEL void orthogonalize(int n, int m, double *x, double *r) {
  for (int k = 0; k < m; k++) { // copied
    double norm = 1;
    for (int i = 0; i < n; i++) norm += x[i * m + k] * x[i * m + k];
    for (int i = 0; i < n; i++) x[i * m + k] /= sqrt(norm);
    for (int j = k + 1; j < m; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++) dot += x[i * m + k] * x[i * m + j];
      r[k * m + j] = dot;
      for (int i = 0; i < n; i++) x[i * m + j] -= dot * x[i * m + k];
    }
  }
}

KERNEL void reflect(int n, int m, double *x) {
  for (int k = 0; k < m; k++) { // copied
    double norm = 1;
    for (int i = k; i < n; i++) norm += x[i * m + k] * x[i * m + k];
    for (int i = k; i < n; i++) x[i * m + k] /= sqrt(norm);
    x[k * m + k] += 2;
    for (int j = k + 1; j < m; j++) {
      double dot = 0;
      for (int i = k; i < n; i++) dot += x[i * m + k] * x[i * m + j];
      dot /= x[k * m + k];
      for (int i = k; i < n; i++) x[i * m + j] -= dot * x[i * m + k];
    }
  }
}

KERNEL void alternate(int steps, int n, double (*u)[n], double (*v)[n], double (*p)[n], double (*q)[n]) {
  for (int t = 0; t < steps; t++) { // copied
    for (int i = 1; i < n - 1; i++) {
      p[i][0] = 0, q[i][0] = 1;
      for (int j = 1; j < n - 1; j++) {
        p[i][j] = 1 / (3 - p[i][j - 1]);
        q[i][j] = (u[j][i - 1] - u[j][i + 1] + q[i][j - 1]) / (3 - p[i][j - 1]);
      }
      for (int j = n - 2; j > 0; j--) v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
    for (int i = 1; i < n - 1; i++) {
      p[i][0] = 0, q[i][0] = 1;
      for (int j = 1; j < n - 1; j++) {
        p[i][j] = 1 / (4 - p[i][j - 1]);
        q[i][j] = (v[i - 1][j] + v[i + 1][j] + q[i][j - 1]) / (4 - p[i][j - 1]);
      }
      for (int j = n - 2; j > 0; j--) u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}

__attribute__((optnone, noinline)) static void show_and_refill(void) {
  unsigned long hash = 0;
  for (int i = 0; i < CELLS; i++) {
    union { double real; unsigned long bits; } cells[] = {{a[i]}, {b[i]}, {p[i]}, {q[i]}};
    for (int k = 0; k < 4; k++) hash = (hash ^ cells[k].bits) * 1099511628211u + (hash >> 40);
    a[i] = i * 37 % 101 / 50.0 - 1, b[i] = i * i % 103 / 50.0 - 1, p[i] = q[i] = 0.5;
  }
  printf("%lx\n", hash);
}

#define SHOW(call) ((call), show_and_refill())

__attribute__((optnone, noinline)) int main(void) {
  static const int sizes[][3] = {{1, 3, 3}, {2, 4, 70}, {32, 257, 5}, {33, 258, 33}, {70, 600, 64}, {31, 227, 79}, {34, 9, 1100}};
  for (int i = 0; i < 600; i++) rows[i] = a + i * 7 % 600 * 80;
  show_and_refill();
  for (int s = 0; s < 7; s++) {
    int steps = sizes[s][0], n = sizes[s][1], m = sizes[s][2];
    SHOW(nine_points(steps, n, m, a));
    if (m > 80) continue;
    SHOW(relax_rows(steps, n, m, b, rows));
    SHOW(orthogonalize(n, m, a, b));
    SHOW(reflect(n + m < 600 ? n + m : n, m, a));
    SHOW(alternate(steps % 4 + 1, m, (void *)a, (void *)b, (void *)p, (void *)q));
  }
}
