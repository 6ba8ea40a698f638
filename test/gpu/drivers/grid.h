// Runs a kernel's grid, one thread at a time. Each thread runs to its next barrier before another starts, and the order
// of blocks and of threads alternates, so that code which relies on any one order gives wrong results.
#pragma once
#include "controls.h"
#include "device.h"
#include <fenv.h>
#include <setjmp.h>

enum { ILLEGAL_ADDRESS = 700, MISALIGNED_ADDRESS = 716, LAUNCH_FAILED = 719 };

static struct {
  const Kernel *kernel;
  Thread thread;
  // For each thread, its registers and then its local variables.
  char *frames;
  uint64_t frame_bytes;
  jmp_buf on_fault;
  int status;
} running;

_Noreturn static void fault(int status, const char *message) {
  const uint32_t *block = running.thread.ctaid, *thread = running.thread.tid;
  running.status = complain(status, FORMAT("%s, block (%u,%u,%u), thread (%u,%u,%u): %s", running.kernel->name,
                                           block[0], block[1], block[2], thread[0], thread[1], thread[2], message));
  longjmp(running.on_fault, 1);
}

static const char *describe_address(const Memory memory[SPACES], uint64_t address, char *text) {
  static const char *kinds[] = {[GLOBAL] = "allocation", [SHARED] = "shared variable", [LOCAL] = "local variable"};
  // A small negative offset borrows from the region's number.
  uint64_t nearest = (address + (1ull << 39)) >> 40, space = nearest / MOST_REGIONS, region = nearest % MOST_REGIONS;
  if (space == GENERIC || space >= SPACES || region >= memory[space].count)
    return format(text, "%#lx, which is no address of the device", address);
  return format(text, "offset %ld of %s %lu, which has %lu bytes", (int64_t)(address - (nearest << 40)), kinds[space],
                region, memory[space].regions[region].size);
}

_Noreturn static void bad_access(int line, uint64_t address, uint64_t size) {
  const char *place = describe_address(running.thread.memory, address, (char[4096]){0});
  fault(address % size ? MISALIGNED_ADDRESS : ILLEGAL_ADDRESS,
        FORMAT("line %d makes %s access to %lu bytes at %s", line, address % size ? "a misaligned" : "an illegal", size,
               place));
}

_Noreturn static void trap(int line) { fault(LAUNCH_FAILED, FORMAT("line %d traps", line)); }

static uint64_t volume(const uint32_t sizes[3]) { return (uint64_t)sizes[0] * sizes[1] * sizes[2]; }

static uint64_t padded(uint64_t size) { return (size + 15) / 16 * 16; }

// The position before the first, for `advance`.
static void rewind_position(uint32_t position[3], const uint32_t sizes[3], bool backward) {
  for (int d = 0; d < 3; d++) position[d] = backward ? 0 : sizes[d] - 1;
}

static void advance(uint32_t position[3], const uint32_t sizes[3], bool backward) {
  for (int d = 0; d < 3; d++) {
    if (backward ? position[d]-- > 0 : ++position[d] < sizes[d]) return;
    position[d] = backward ? sizes[d] - 1 : 0;
  }
}

static Memory variables_of(const uint64_t *sizes, uint64_t *total_bytes) {
  Memory memory = {0};
  while (sizes[memory.count]) *total_bytes += padded(sizes[memory.count++]);
  memory.regions = calloc(memory.count + 1, sizeof(Region));
  for (uint64_t at = 0; at < memory.count; at++) memory.regions[at].size = sizes[at];
  return memory;
}

static void place_variables(Memory memory, char *bytes) {
  for (uint64_t at = 0; at < memory.count; bytes += padded(memory.regions[at++].size)) memory.regions[at].bytes = bytes;
}

static const char *describe_stop(int line, char *text) {
  return line ? format(text, "waits at the barrier on line %d", line) : "has ended";
}

static void run_block(bool backward) {
  Thread *thread = &running.thread;
  uint64_t threads = volume(thread->ntid);
  int from = 0, agreed = 0;
  do {
    rewind_position(thread->tid, thread->ntid, backward);
    for (uint64_t turn = 0; turn < threads; turn++) {
      advance(thread->tid, thread->ntid, backward);
      char *frame = running.frames + turn * running.frame_bytes;
      place_variables(thread->memory[LOCAL], frame + padded(running.kernel->register_bytes));
      int stop = running.kernel->run(thread, frame, from);
      if (turn > 0 && stop != agreed)
        fault(LAUNCH_FAILED, FORMAT("threads disagree about a barrier: this one %s, and another %s",
                                    describe_stop(stop, (char[4096]){0}), describe_stop(agreed, (char[4096]){0})));
      agreed = stop;
    }
  } while ((from = agreed));
}

// Gives the status of the first fault, or 0. One grid runs at a time.
static int run_grid(const Kernel *kernel, const uint32_t grid[3], const uint32_t block[3], void **parameters,
                    Memory global) {
  static bool backward;
  backward = !backward;
  Thread *thread = &running.thread;
  *thread = (Thread){.parameters = parameters, .memory[GLOBAL] = global, .bad_access = bad_access, .trap = trap};
  memcpy(thread->nctaid, grid, sizeof thread->nctaid);
  memcpy(thread->ntid, block, sizeof thread->ntid);
  uint64_t shared_bytes = 0;
  running.kernel = kernel;
  running.status = 0;
  running.frame_bytes = padded(kernel->register_bytes);
  thread->memory[SHARED] = variables_of(kernel->shared, &shared_bytes);
  thread->memory[LOCAL] = variables_of(kernel->local, &running.frame_bytes);
  uint64_t block_bytes = shared_bytes + volume(block) * running.frame_bytes;
  char *storage = malloc(block_bytes);
  place_variables(thread->memory[SHARED], storage);
  running.frames = storage + shared_bytes;

  // A device neither follows the host's rounding mode nor raises its flags.
  fenv_t host;
  fegetenv(&host);
  fesetenv(FE_DFL_ENV);
  if (!setjmp(running.on_fault)) {
    rewind_position(thread->ctaid, grid, backward);
    for (uint64_t turn = 0; turn < volume(grid); turn++) {
      advance(thread->ctaid, grid, backward);
      fill_with_garbage(storage, block_bytes);
      run_block(backward ^ (turn & 1));
    }
  }
  fesetenv(&host);
  free(storage);
  free(thread->memory[SHARED].regions);
  free(thread->memory[LOCAL].regions);
  return running.status;
}
