/* Another thread writes what the nests do not read. With -DFAULTY it also writes a cell that they do. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define DRIVER __attribute__((optnone, noinline))
enum { N = 48 };

int border = 3;
static float a[N][N], b[N][N], pixels[N][N][3];
static double c[N][N], sums[N][N];

/* The width is read only if there is a border. */
KERNEL void scale(int n, int has_border) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) {
      a[i][j] *= 2;
      if (i >= n - has_border)
        for (int k = 0; k < border; k++) a[i][j] += a[k][j];
    }
}

KERNEL void first_channel(int n) {
  for (int j = 0; j < n; j++) // runs
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++) sums[i][j] += c[i][k] * pixels[k][j][0];
}

KERNEL void product(int n) {
  for (int i = 0; i < n; i++) // runs
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) b[i][j] += a[i][k] * a[k][j];
}

/* Relaxed, so that it orders the threads in time, but not for the sanitizer. */
static atomic_int has_written;

DRIVER static void *write_beside(void *unused) {
  border = 4;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) pixels[i][j][1] = 1;
#ifdef FAULTY
  b[2][2] = 0;
#endif
  atomic_store_explicit(&has_written, 1, memory_order_relaxed);
  return 0;
}

DRIVER int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = (i + j) % 3, pixels[i][j][0] = i - j, c[i][j] = i;
  scale(N, 1);
  pthread_t other;
  pthread_create(&other, 0, write_beside, 0);
  while (!atomic_load_explicit(&has_written, memory_order_relaxed)) {}
  scale(N, 0), first_channel(N), product(N);
  pthread_join(other, 0);
  printf("%a %a %a\n", a[5][6], b[7][9], sums[3][4]);
}
