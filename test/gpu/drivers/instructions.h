// The instructions of PTX that C has no operator for. Translated kernels include this file.
#include "device.h"

typedef _Bool pred;
typedef uint8_t u8, b8;
typedef uint16_t u16, b16;
typedef uint32_t u32, b32;
typedef uint64_t u64, b64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;
typedef float f32;
typedef double f64;

#define GARBAGE 0x7ff7a5a57ff7a5a5
#define INLINE static inline __attribute__((always_inline))

// `min` and `max` ignore one NaN, and take -0 for less than +0.
#define FLOATING(type, bits)                                                                                           \
  INLINE type as_##type(bits value) { return __builtin_bit_cast(type, value); }                                        \
  INLINE bits from_##type(type value) { return __builtin_bit_cast(bits, value); }                                      \
  INLINE type min_##type(type a, type b) {                                                                             \
    return a == b ? as_##type(from_##type(a) | from_##type(b)) : a < b || b != b ? a : b;                              \
  }                                                                                                                    \
  INLINE type max_##type(type a, type b) {                                                                             \
    return a == b ? as_##type(from_##type(a) & from_##type(b)) : a > b || b != b ? a : b;                              \
  }
FLOATING(f32, b32)
FLOATING(f64, b64)

INLINE char *reach(const Thread *restrict thread, enum Space space, u64 address, u64 size, int line) {
  if (space == GENERIC) space = address >> 60 < SPACES ? address >> 60 : GENERIC;
  char *bytes = locate(thread->memory[space], space, address, size);
  if (__builtin_expect(!bytes || address % size, 0)) thread->bad_access(line, address, size), __builtin_unreachable();
  return bytes;
}

// `value` is sign-extended if the instruction is signed, and so is the field.
INLINE u64 extract_field(u64 value, u8 start, u8 length, int width, pred is_signed) {
  if (length == 0) return 0;
  if (start >= width) return is_signed ? (s64)value >> 63 : 0;
  int end = start + length < width ? start + length : width, rest = 64 - (end - start);
  u64 top = value << (64 - end);
  return is_signed ? (u64)((s64)top >> rest) : top >> rest;
}

INLINE u64 insert_field(u64 field, u64 into, u8 start, u8 length) {
  if (start >= 64) return into;
  u64 mask = (length >= 64 ? ~0ull : (1ull << length) - 1) << start;
  return (into & ~mask) | (field << start & mask);
}

// Each nibble of `choices` picks one of eight bytes, or with its top bit that byte's sign.
INLINE u32 permute(u32 low, u32 high, u32 choices) {
  u32 result = 0;
  for (int at = 0; at < 4; at++, choices >>= 4) {
    u8 byte = ((u64)high << 32 | low) >> 8 * (choices & 7);
    result |= (u32)(u8)(choices & 8 ? (s8)byte >> 7 : byte) << 8 * at;
  }
  return result;
}
