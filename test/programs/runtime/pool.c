// Holds many blocks of each size at once, and prints the most KiB that stayed mapped after giving them back.
#include "../../../packages/codegen/runtime/scratch.c"
#include "mapped.h"

static bool holds(int count, size_t bytes) {
  if (count == 0) return true;
  char *block = hedron_scratch_acquire(bytes, 0);
  block[0] = block[bytes - 1] = count;
  bool is_intact = holds(count - 1, bytes) && block[0] == count && block[bytes - 1] == count;
  hedron_scratch_release(block);
  return is_intact && (uintptr_t)block % 64 == 0;
}

int main(void) {
  long before = mapped(), worst = 0;
  for (size_t step = 0; step < 40; step++) {
    size_t bytes = (size_t)1000 << step * 7 % 17;
    if (!holds(bytes > 4 << 20 ? 5 : 100, bytes)) return 1;
    if (mapped() - before > worst) worst = mapped() - before;
  }
  printf("%ld", worst);
}
