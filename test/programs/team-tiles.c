/* Nests whose best order for one thread has no independent outer loop. The sizes span several of a team's tiles. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

KERNEL void diffuse(int steps, int n, int m, double u[n][m], double next[n][m]) {
  for (int t = 0; t < steps; t++) { // threaded
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < m - 1; x++) next[y][x] = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < m - 1; x++) u[y][x] = next[y][x];
  }
}

float levels[2][150][170][190];

/* Its dependences have remainders, and a wavefront sums three quotients: the costliest kind to check. */
KERNEL void propagate(int steps) {
  for (int t = 0; t < steps; t++) // threaded
    for (int z = 2; z < 148; z++)
      for (int y = 2; y < 168; y++)
        for (int x = 2; x < 188; x++) {
#define AT(dz, dy, dx) (levels[t % 2][z + dz][y + dy][x + dx] + levels[t % 2][z - dz][y - dy][x - dx])
          float near = AT(0, 0, 1) + AT(0, 1, 0) + AT(1, 0, 0), far = AT(0, 0, 2) + AT(0, 2, 0) + AT(2, 0, 0);
          levels[(t + 1) % 2][z][y][x] = 0.125f * near - 0.03125f * far - 0.25f * levels[(t + 1) % 2][z][y][x];
        }
}

KERNEL int align(int n, int m, const int *a, const int *b, int score[n][m]) {
  int best = 0;
  for (int i = 1; i < n; i++) // threaded
    for (int j = 1; j < m; j++) {
      int match = score[i - 1][j - 1] + (a[i] == b[j] ? 3 : -2), gap = MAX(score[i - 1][j], score[i][j - 1]) - 1;
      score[i][j] = MAX(match, gap);
      best = MAX(best, score[i][j]);
    }
  return best;
}

KERNEL void bracket(int n, int cost[n][n]) {
  for (int first = n - 1; first >= 0; first--) // threaded
    for (int last = first + 1; last < n; last++) {
      int best = INT32_MAX;
      for (int split = first; split < last; split++) best = MIN(best, cost[first][split] + cost[split + 1][last]);
      cost[first][last] = best + (first ^ last) % 7;
    }
}

KERNEL void blur(int n, int m, double image[n][m], double result[n][m]) {
  double(*across)[m] = malloc(sizeof(double[n][m]));
  if (!across) exit(1);
  for (int y = 0; y < n; y++) // threaded
    for (int x = 1; x < m - 1; x++) across[y][x] = image[y][x - 1] + image[y][x] + image[y][x + 1];
  for (int y = 1; y < n - 1; y++) // threaded
    for (int x = 1; x < m - 1; x++)
      result[y][x] = across[y][x] / (across[y - 1][x] + across[y + 1][x] + 1);
  free(across);
}

#define SUPPORT __attribute__((optnone, noinline))

SUPPORT static int draw(void) {
  static uint32_t state = 1;
  return (state = state * 1664525 + 1013904223) >> 29;
}

SUPPORT static void show(void *cells, size_t bytes) {
  uint64_t hash = 0;
  for (size_t at = 0; at < bytes / 4; at++) hash = (hash ^ hash >> 32) * 1099511628211 + ((uint32_t *)cells)[at];
  printf("%lx ", (unsigned long)hash);
}

SUPPORT static void run(int steps, int n, int m) {
  size_t cells = (size_t)n * m;
  double *u = calloc(cells, 8), *v = calloc(cells, 8);
  int *table = calloc(cells, 4), *letters = calloc(cells, 4), side = MIN(n, m);
  for (size_t at = 0; at < cells; at++) u[at] = draw(), table[at] = draw(), letters[at] = draw() % 4;
  diffuse(steps, n, m, (void *)u, (void *)v), show(u, 8 * cells);
  blur(n, m, (void *)u, (void *)v), show(v, 8 * cells);
  printf("%d ", align(n, m, letters, letters + n, (void *)table)), show(table, 4 * cells);
  bracket(side, (void *)table), show(table, 4 * cells);
  puts("");
}

SUPPORT int main(void) {
  for (size_t at = 0; at < sizeof levels / sizeof(float); at++) ((float *)levels)[at] = draw();
  run(3, 129, 1025), run(70, 300, 2300), run(33, 515, 140), run(2, 20, 20);
  propagate(3), propagate(34), show(levels, sizeof levels);
}
