#include <stdio.h>
#include <unistd.h>

/// The process's address space, in KiB.
static long mapped(void) {
  long pages;
  FILE *file = fopen("/proc/self/statm", "r");
  fscanf(file, "%ld", &pages);
  fclose(file);
  return pages * getpagesize() >> 10;
}
