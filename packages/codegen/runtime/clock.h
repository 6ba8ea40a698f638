// The counters that a program may read without the system's help: those of x86-64 and AArch64.
#pragma once
#include "runtime.h"

/// In cycles, give or take the core's changing clock. The barrier keeps a call's last chain inside its time.
static inline uint64_t now(void) {
#ifdef __x86_64__
  uint32_t low, high;
  __asm__ volatile("lfence\n\trdtsc" : "=a"(low), "=d"(high) : : "memory");
  return (uint64_t)high << 32 | low;
#else
  uint64_t ticks, frequency;
  __asm__ volatile("isb\n\tmrs %0, cntvct_el0\n\tmrs %1, cntfrq_el0" : "=r"(ticks), "=r"(frequency) : : "memory");
  return ticks * (3000000000 / (frequency | 1) + 1);
#endif
}
