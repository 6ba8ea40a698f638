// Holds many blocks of each size at once, and prints the most KiB that stayed mapped after giving them back.
#include "../../../packages/codegen/runtime/scratch.c"
#include <stdio.h>
#include <unistd.h>

static long mapped(void) {
  long pages;
  FILE *file = fopen("/proc/self/statm", "r");
  fscanf(file, "%ld", &pages);
  fclose(file);
  return pages * getpagesize() >> 10;
}

int main(void) {
  long before = mapped(), worst = 0;
  for (size_t step = 0; step < 40; step++) {
    size_t bytes = (size_t)1000 << step * 7 % 17;
    char *blocks[100];
    int count = bytes > 4 << 20 ? 5 : 100;
    for (int i = 0; i < count; i++) {
      blocks[i] = hedron_scratch_acquire(bytes);
      if ((uintptr_t)blocks[i] % 64) return 1;
      blocks[i][0] = blocks[i][bytes - 1] = i;
    }
    for (int i = 0; i < count; i++) {
      if (blocks[i][0] != i || blocks[i][bytes - 1] != i) return 2;
      hedron_scratch_release(blocks[i]);
    }
    if (mapped() - before > worst) worst = mapped() - before;
  }
  printf("%ld", worst);
}
