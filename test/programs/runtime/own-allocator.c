// A program with its own allocator, which counts its calls and never gets memory back.
#include "product.h"
#include <errno.h>
#include <stdio.h>

static _Alignas(16) char arena[1 << 20];
static volatile size_t used, calls;
void *malloc(size_t bytes) {
  calls++;
  bytes = (bytes + 15) & -16;
  return used + bytes > sizeof arena ? NULL : arena + (used += bytes) - bytes;
}
void free(void *block) { calls++; }

int main(void) {
  static Matrices m;
  int right = 1;
  size_t before = calls;
  errno = 77;
  for (int round = 1; round <= 50; round++) right &= is_right(multiply, &m, 100, round);
  printf("right=%d calls=%zu errno=%d\n", right, calls - before, errno);
}
