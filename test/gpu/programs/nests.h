/* What the programs of nests share. Each nest is a function marked NEST, and must run on the device. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEST __attribute__((noinline))
#define SUPPORT __attribute__((optnone, noinline, unused)) static

SUPPORT int opaque(int value) { return value; }

SUPPORT double next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (double)(state >> 11) / 0x1p53;
}

#define DEFINE_ARRAY(name, T, value)                    \
  SUPPORT void *name(size_t count) {                    \
    T *cells = (T *)malloc(count * sizeof(T));          \
    for (size_t i = 0; i < count; i++) cells[i] = (T)(value); \
    return cells;                                       \
  }
DEFINE_ARRAY(doubles, double, next_random() - 0.5)
DEFINE_ARRAY(floats, float, next_random() - 0.5)
DEFINE_ARRAY(ints, int, 200 * next_random() - 100)
DEFINE_ARRAY(bytes, uint8_t, 256 * next_random())

SUPPORT void print_hash(const char *name, const void *cells, size_t count) {
  uint64_t hash = 14695981039346656037u;
  for (size_t at = 0; at < count; at++) hash = (hash ^ ((const uint8_t *)cells)[at]) * 1099511628211u;
  printf("%s %016llx\n", name, (unsigned long long)hash);
}
