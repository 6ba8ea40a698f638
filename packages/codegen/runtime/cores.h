// Where Linux runs a thread, and how one waits. A thread is named by its id; 0 is the one that calls.
#pragma once
#include "linux.h"

#ifdef __x86_64__
enum { sys_sched_yield = 24, sys_futex = 202, sys_sched_setaffinity = 203 };
enum { sys_sched_getaffinity = 204, sys_clock_gettime = 228, sys_getcpu = 309 };
static inline void relax(void) { __asm__ volatile("pause"); }
#else
enum { sys_sched_yield = 124, sys_futex = 98, sys_sched_setaffinity = 122 };
enum { sys_sched_getaffinity = 123, sys_clock_gettime = 113, sys_getcpu = 168 };
static inline void relax(void) { __asm__ volatile("yield"); }
#endif

enum { core_words = 16, most_cores = 64 * core_words };
typedef struct {
  volatile uint64_t words[core_words];
} Cores;

static inline int this_thread(void) { return system_call(sys_gettid, 0, 0, 0, 0, 0, 0); }
static inline void yield_core(void) { system_call(sys_sched_yield, 0, 0, 0, 0, 0, 0); }

static inline unsigned this_core(void) {
  unsigned core = 0;
  system_call(sys_getcpu, (long)&core, 0, 0, 0, 0, 0);
  return core % most_cores;
}

static inline void clear_cores(Cores *cores) {
  for (int at = 0; at < core_words; at++) cores->words[at] = 0;
}

static inline bool has_cores(const Cores *cores) {
  for (int at = 0; at < core_words; at++)
    if (cores->words[at]) return true;
  return false;
}

static inline void toggle_core(Cores *cores, unsigned core) { cores->words[core / 64] ^= 1ull << core % 64; }

/// False on a machine with more cores than the set has room for.
static inline bool read_own_cores(Cores *cores) {
  clear_cores(cores);
  return system_call(sys_sched_getaffinity, 0, sizeof *cores, (long)cores, 0, 0, 0) > 0;
}

static inline void keep_to(int thread, const Cores *cores) {
  system_call(sys_sched_setaffinity, thread, sizeof *cores, (long)cores, 0, 0, 0);
}

/// Linux numbers a thread's clock by the complement of its id, above three bits for the kind of clock.
static inline int thread_of_clock(int clock) { return ~(clock >> 3); }

/// The nanoseconds that the thread has run, modulo a second.
static inline long time_on_core(int thread) {
  enum { running_time_of_a_thread = 6 };
  long time[2] = {0, 0};
  system_call(sys_clock_gettime, ~thread * 8 | running_time_of_a_thread, (long)time, 0, 0, 0, 0);
  return time[1];
}

/// Sleeps unless the word has changed. False if nobody woke the thread within the time.
static inline bool sleep_on(uint32_t *word, uint32_t seen, long seconds) {
  enum { private_wait = 128, timed_out = -110 };
  long limit[2] = {seconds, 0};
  return system_call(sys_futex, (long)word, private_wait, seen, (long)limit, 0, 0) != timed_out;
}

static inline void wake_all_on(uint32_t *word) {
  enum { private_wake = 129 };
  system_call(sys_futex, (long)word, private_wake, INT32_MAX, 0, 0, 0);
}
