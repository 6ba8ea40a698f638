// The state of the measured choice at one call site. `choice.c` changes it, and `sizes.c` prints it.
#pragma once
#include "relaxed.h"
#include "runtime.h"

enum { most_versions = 4, class_count = 4, length_count = 3, steps_per_octave = 32 };

/// The logarithm of the cycles for one unit of work, in steps of 1/32 octave above 2⁻¹⁶. 0 stands for no such version.
typedef uint16_t Cost;
enum { cost_bits = 12, cost_of_one_cycle = 16 * steps_per_octave };

/// What is known of the calls whose sizes are alike. Callers race for each field, and any mixture of their values
/// still names a version that exists.
typedef struct {
  /// Stands for the sizes; 0 while the class is free.
  uint32_t tag;
  /// The calls that go untimed before the next burst of timed ones.
  uint32_t wait;
  /// The burst in progress: the least cost of its calls, and their number.
  Cost least;
  uint8_t calls;
  /// The version that runs, and the one that the burst times.
  uint8_t leader, timed;
  /// The wait for the next duel has been served, so the challenger's burst follows the leader's.
  bool is_paid;
  /// The leader's only measure is one long first call, which may have paid for fresh pages.
  bool is_cold;
  /// A bit for each version that may start threads.
  uint8_t threaded;
  /// For each version, its bursts so far, and its latest cost, or before any the predicted one.
  uint8_t bursts[most_versions];
  Cost cost[most_versions];
} Class;

/// `emit/choice.ts` reserves this many bytes.
typedef struct {
  /// When a class was last given to other sizes, and how often that has happened.
  uint64_t taken_at;
  uint32_t takeovers;
  /// The work of the first calls that have settled on the original loops. The host turns such calls away itself.
  uint32_t resting_work;
  Class classes[class_count];
} Site;
_Static_assert(sizeof(Site) <= 128, "the room for a site");
_Static_assert(__builtin_offsetof(Site, resting_work) == 12, "where the host reads it");

/// A ticket says what a call runs, and for a timed call also what is needed when it ends.
enum { version_mask = 3, exploring_bit = 4, timed_bit = 8, class_shift = 4, work_shift = 6, start_shift = 18 };

/// The logarithm in steps. Within an octave, log₂(1 + f) is about f + f(1 - f)/3.
static inline int64_t steps_of(uint64_t value) {
  int zeros = __builtin_clzll(value | 1);
  uint64_t fraction = value << zeros << 1 >> 56;
  return (63 - zeros) * steps_per_octave + (fraction + fraction * (256 - fraction) / 768) / (256 / steps_per_octave);
}

/// The cycles of a call, from its cost and the logarithm of its work. At most about 2⁴⁸.
static inline int64_t cycles_of(int64_t cost, int64_t work) {
  int64_t steps = cost - cost_of_one_cycle + work;
  if (steps < 0) return 1;
  if (steps > 48 * steps_per_octave) steps = 48 * steps_per_octave;
  int64_t fraction = steps % steps_per_octave * (256 / steps_per_octave);
  return (256 + fraction - fraction * (256 - fraction) / 768) << steps / steps_per_octave >> 8;
}

/// Lengths are alike within half an octave, unless only one fills whole vectors, or is a multiple of 64 and so crowds
/// the sets of a cache.
static inline uint32_t tag_of(uint64_t first, uint64_t second, uint64_t third) {
  uint64_t lengths[] = {first, second, third};
  uint32_t tag = 1;
#pragma clang loop unroll(full)
  for (int at = 0; at < length_count; at++) {
    uint64_t length = lengths[at];
    int zeros = __builtin_clzll(length | 1);
    tag = tag << 9 | zeros << 3 | (length << zeros >> 60 & 4) | (!(length & 7) + !(length & 63));
  }
  return tag;
}
