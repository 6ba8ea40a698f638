// The status is 0 if the sums are right, and only if it has taken a block of scratch memory.
#include "bare.h"

void add_columns(int n, double **a, double **b);

static long pages_mapped(void) {
  char text[4096];
  long file = system_call(sys_openat, -100, (long)"/proc/self/maps", 0, 0, 0, 0), total = 0;
  long length = system_call(sys_read, file, (long)text, sizeof text, 0, 0, 0);
  // Each line starts `low-high `.
  for (long at = 0, field = 0, number = 0; at < length; at++) {
    char c = text[at];
    if (c == '\n') field = 0;
    else if (field > 1) continue;
    else if (c == '-' || c == ' ') total += field++ ? number >> 12 : -(number >> 12), number = 0;
    else number = (unsigned long)number * 16 + (c <= '9' ? c - '0' : c - 'a' + 10);
  }
  return total;
}

static int run(void) {
  enum { n = 300 };
  static double cells[2 * n][n], *a[n], *b[n];
  for (int i = 0; i < n; i++) {
    a[i] = cells[i * 77 % (2 * n)], b[i] = cells[(i + n) * 77 % (2 * n)];
    for (int j = 0; j < n; j++) b[i][j] = i + j;
  }
  long before = pages_mapped();
  add_columns(n, a, b);
  add_columns(n, a, b);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i][j] != 2 * (i + j)) return 1;
  return pages_mapped() > before ? 0 : 2;
}
