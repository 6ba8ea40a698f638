// The interface between the stand-in for CUDA and the kernels that were translated from PTX.
#pragma once
#include <stdint.h>

// An address has four bits for its space, 20 for a region, and 40 for the offset in it. A region is one allocation or
// one variable. Thus no host pointer is an address, and an overrun never lands in a neighbour.
enum Space { GENERIC, GLOBAL, SHARED, LOCAL, SPACES };
#define MOST_REGIONS (1 << 20)
#define ADDRESS(space, region) ((uint64_t)(space) << 60 | (uint64_t)(region) << 40)

typedef struct {
  char *bytes;
  uint64_t size;
} Region;

typedef struct {
  Region *regions;
  uint64_t count;
} Memory;

// Null unless all the bytes lie in one region.
static inline __attribute__((always_inline)) char *locate(Memory memory, enum Space space, uint64_t address,
                                                          uint64_t size) {
  uint64_t region = (address - ADDRESS(space, 0)) >> 40, offset = address & ((1ull << 40) - 1);
  if (region >= memory.count || offset + size > memory.regions[region].size) return 0;
  char *bytes = memory.regions[region].bytes + offset;
  __builtin_assume(bytes != 0);
  return bytes;
}

typedef struct {
  uint32_t tid[3], ntid[3], ctaid[3], nctaid[3];
  void **parameters;
  Memory memory[SPACES];
  // Neither returns. `line` is a line of the PTX.
  void (*bad_access)(int line, uint64_t address, uint64_t size);
  void (*trap)(int line);
} Thread;

typedef struct {
  const char *name;
  // Runs a thread from the barrier on line `from`, or from the start if that is 0. Gives the line of the barrier at
  // which it waits, or 0 at its end. `registers` holds what outlives a barrier.
  int (*run)(const Thread *thread, void *registers, int from);
  uint64_t register_bytes;
  // The bounds of `.maxntid` and `.reqntid`, or zeros.
  uint32_t most_threads, required_block[3];
  // The sizes of the variables, up to a 0.
  const uint64_t *shared, *local;
} Kernel;
