/*
 * Constructs on which polyhedral optimizers have crashed or miscompiled. A nest marked "runs" must run new code, and
 * one marked "stays" must be declined.
 */
#include <fenv.h>
#include <limits.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 40 };
typedef float float4 __attribute__((vector_size(16)));
static double a[N][N], b[N][N];
static float4 vectors[N][N];

KERNEL void huge_assumptions(long n, unsigned long m, double (*x)[N]) {
  __builtin_assume(n > LONG_MIN + 1 && n < LONG_MAX - 1);
  __builtin_assume(m != ULONG_MAX - 2);
  __builtin_assume((__int128)n * 0x7fffffffffffffff < (__int128)1 << 126);
  for (long j = 0; j < n; j++) // runs
    for (unsigned long i = 0; i < m; i++) {
      __builtin_assume(i + j < 0x7ffffffffffffff0ul);
      x[i][j] = x[i][j] * 0.5 + i;
    }
}

KERNEL void huge_bounds(long from, long to, double (*x)[N]) {
  __builtin_assume(from > LONG_MAX - 1000);
  for (int j = 0; j < N; j++)
    for (long i = from; i < to; i++) x[i - from][j] += j;
}

KERNEL int assembly_inside(int n, double (*x)[N]) {
  int count = 0;
  for (int j = 0; j < n; j++) // stays
    for (int i = 1; i < n; i++) {
      __asm__ volatile("" : "+r"(count) : : "memory");
      x[i][j] += x[i - 1][j] * 0.25 + count++;
    }
  return count;
}

KERNEL void assembly_without_effects_inside(int n, double (*x)[N]) {
  for (int j = 0; j < n; j++) // stays
    for (int i = 0; i < n; i++) {
      int row;
      __asm__("" : "=r"(row) : "0"(i ^ j));
      x[i][j] += row;
    }
}

KERNEL void assembly_beside(int n, double (*x)[N], double (*y)[N]) {
  __asm__ volatile("" : "+r"(n), "+r"(x));
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) x[i][j] += y[i][j];
  __asm__ volatile("" : "+r"(y) : : "memory");
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) y[i][j] -= x[j][i] * 0.125;
}

KERNEL int assembly_goto_inside(int n, double (*x)[N]) {
  for (int j = 0; j < n; j++) // stays
    for (int i = 0; i < n; i++) {
      __asm__ goto("" : : "r"(i) : : out);
      x[i][j] += j;
    }
  return 1;
out:
  return 2;
}

KERNEL double assembly_goto_beside(int n, double (*x)[N]) {
  double sum = 1;
  __asm__ goto("" : "+r"(n) : : : after);
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) sum += x[i][j] *= 0.75;
after:
  __asm__ goto("" : : : : out);
  return sum;
out:
  return -sum;
}

KERNEL void vector_elements(int n, float4 (*v)[N], double (*x)[N]) {
  for (int j = 0; j < n; j++) // stays
    for (int i = 1; i < n; i++) v[i][j] = v[i - 1][j] * 0.5f + (float4){i, j, 1, 2};
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) x[i][j] += ((float *)v[i])[4 * j + 1];
}

/* The inner loop ends only for an even m, and is not reached for n = 0. */
KERNEL void ends_if_even(int n, int m, double (*x)[N]) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i != m; i += 2) x[i][j] += 3;
}

/* For m < 5 the inner loop ends only by wrapping around. */
KERNEL void ends_by_wrapping(int n, unsigned char m, double (*x)[N]) {
  for (int j = 0; j < n; j++)
    for (unsigned char i = 5; i != m; i++) x[i % N][j] += 1;
}

/* No point meets both conditions, which LLVM does not see. */
KERNEL double never_set(int n, double (*x)[N]) {
  double last = -1;
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) {
      x[i][j] += 1;
      if (3 * i + 5 * j < 7 && 2 * i + 7 * j > 13) last = x[j][i];
    }
  return last;
}

KERNEL double set_for_some_sizes(int n, int m, double (*x)[N]) {
  double last = -1;
  for (int j = 0; j < n; j++) { // runs
    for (int i = 0; i < n; i++) x[i][j] *= 0.5;
    for (int i = m; i < j; i++) last = x[i][j];
  }
  return last;
}

/* These have the names of library functions. Their addresses are taken, so that they keep C's calling convention. */
static int calls;
KERNEL static int remainder(int x, int y) { return (calls = calls * 3 % 1009 + x) + y; }
KERNEL static double cbrt(double x) { return x + (calls = calls * 5 % 1009 + 1); }
KERNEL static float sqrtf(float x) { return x / 2 + 1; }
void *namesakes[] = {remainder, cbrt, sqrtf};

KERNEL int namesakes_inside(int n, double (*x)[N], float (*y)[4 * N]) {
  for (int j = 0; j < n; j++) // stays
    for (int i = 0; i < n; i++) x[i][j] += remainder(i, j);
  for (int j = 0; j < n; j++) // stays
    for (int i = 0; i < n; i++) x[i][j] += cbrt(n);
  for (int j = 0; j < n; j++) // stays
    for (int i = 1; i < n; i++) y[i][j] = y[i - 1][j] + sqrtf(y[i][j] + 7);
  return calls + y[n - 1][1];
}

/* The table is defined elsewhere and is larger than its type, so only a search bounds the cells that the keys choose. */
extern struct {
  double length, cells[];
} open_table;
__asm__(".comm open_table, 16384, 16");

KERNEL double flexible_table(int n, double (*x)[N], const int *keys) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) x[i][j] += open_table.cells[keys[i]] + j;
  return x[n - 1][n - 1];
}

KERNEL void thirds(int n, double (*x)[N], double (*y)[N]) {
  for (int j = 0; j < n; j++) // runs
    for (int i = 0; i < n; i++) x[i][j] = y[i][j] / 3;
}

__attribute__((optnone)) static void show(const char *name, double result) {
  unsigned long hash = 0;
  for (unsigned i = 0; i < sizeof a; i++) hash = hash * 31 + ((unsigned char *)a)[i] + 7 * ((unsigned char *)b)[i];
  printf("%s %a %lx\n", name, result, hash);
}

#define SHOW(call) ((call), show(#call, 0))

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = i * 37 % 101 / 7.0, b[i / N][i % N] = i * 53 % 89 / 9.0;
  SHOW(huge_assumptions(N - 1, N - 3, a));
  SHOW(huge_assumptions(LONG_MIN + 2, ULONG_MAX, a));
  SHOW(huge_bounds(LONG_MAX - 30, LONG_MAX, a));
  show("assembly_inside", assembly_inside(N, a));
  SHOW(assembly_without_effects_inside(N, a));
  SHOW(assembly_beside(N, a, b));
  show("assembly_goto_inside", assembly_goto_inside(N, a));
  show("assembly_goto_beside", assembly_goto_beside(N, a));
  SHOW(vector_elements(N, vectors, a));
  SHOW(ends_if_even(N, 38, a));
  SHOW(ends_if_even(0, 7, a));
  SHOW(ends_if_even(0, -2, a));
  SHOW(ends_by_wrapping(N, 33, a));
  SHOW(ends_by_wrapping(N, 2, a));
  show("never_set", never_set(N, a));
  show("set_for_some_sizes", set_for_some_sizes(N, 7, a));
  show("set_for_some_sizes", set_for_some_sizes(N, N, a));
  show("namesakes_inside", namesakes_inside(N, a, (void *)vectors));
  int keys[N];
  for (int i = 0; i < N; i++) keys[i] = N + (i + 1) % N * N + 3;
  show("flexible_table", flexible_table(N, (void *)(open_table.cells + N), keys));
  show("flexible_table", flexible_table(N, a, keys));
  /* The first call starts the threads, in the default mode. */
  int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int k = 0; k < 5; k++) fesetround(modes[k]), SHOW(thirds(N, a, b));
}
