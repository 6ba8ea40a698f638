// A test that intervals of addresses are apart, in time n·log(runs): a natural merge sort, then one sweep.
#include "runtime.h"

/// `guard/intervals.ts` fills these in.
typedef struct {
  uint64_t start;
  /// Twice the length, plus one if the interval is exclusive.
  uint64_t tagged_length;
} Interval;

static size_t end_of_run(const Interval *list, size_t start, size_t count) {
  size_t end = start + 1;
  while (end < count && list[end - 1].start <= list[end].start) end++;
  return end < count ? end : count;
}

static void merge(const Interval *from, Interval *to, size_t start, size_t middle, size_t end) {
  for (size_t left = start, right = middle, index = start; index < end; index++) {
    bool takes_left = right == end || (left < middle && from[left].start <= from[right].start);
    const Interval *next = &from[takes_left ? left : right];
    to[index].start = next->start;
    to[index].tagged_length = next->tagged_length;
    left += takes_left;
    right += !takes_left;
  }
}

/// Merges neighbouring runs back and forth between the two lists, and gives the one that ends up sorted.
static const Interval *sort(Interval *from, Interval *to, size_t count) {
  for (;;) {
    size_t merges = 0;
    for (size_t start = 0, end; start < count; start = end, merges++) {
      size_t middle = end_of_run(from, start, count);
      end = end_of_run(from, middle, count);
      merge(from, to, start, middle, end);
    }
    if (merges <= 1) return to;
    Interval *merged = to;
    to = from;
    from = merged;
  }
}

/// 1 if no exclusive interval meets another interval, and else 0. `spare` has room for `count` more.
uint64_t hedron_intervals_are_apart(Interval *list, Interval *spare, size_t count) {
  const Interval *sorted = sort(list, spare, count);
  uint64_t end_of_all = 0, end_of_exclusive = 0;
  for (const Interval *each = sorted; each < sorted + count; each++) {
    bool is_exclusive = each->tagged_length & 1;
    uint64_t end = each->start + each->tagged_length / 2;
    if (each->start < (is_exclusive ? end_of_all : end_of_exclusive)) return 0;
    if (end > end_of_all) end_of_all = end;
    if (is_exclusive) end_of_exclusive = end;
  }
  return 1;
}
