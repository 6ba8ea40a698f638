// A thread's floating-point state, read and set without the C library, whose <fenv.h> would need -lm.
// The architectures are those that `registration/src/platform.ts` lists.
#pragma once
#include "linux.h"

typedef struct {
  /// Rounding, flushing to zero, and which exceptions trap.
  uint64_t modes;
  /// The exceptions that have been raised. Two sets of flags unite by `|`.
  uint64_t flags;
} FloatState;

#if defined(__x86_64__)
// The low halves are the vector unit's, and the high halves the x87 unit's, which computes on long double.
enum { flag_bits = 0x3f };

static inline FloatState float_state(void) {
  uint32_t vector;
  uint16_t control, status;
  __asm__ volatile("stmxcsr %0\n fnstcw %1\n fnstsw %2" : "=m"(vector), "=m"(control), "=m"(status) : : "memory");
  return (FloatState){(vector & ~flag_bits) | (uint64_t)control << 32,
                      (vector & flag_bits) | (uint64_t)(status & flag_bits) << 32};
}

static inline void set_float_state(uint64_t modes, uint64_t flags) {
  uint32_t vector = modes | flags;
  __asm__ volatile("ldmxcsr %0" : : "m"(vector) : "memory");
  FloatState now = float_state();
  if (now.modes == modes && now.flags == flags) return;
  // The x87 unit's flags can only be set with its whole environment, which is slow.
  struct {
    uint32_t control, status, rest[5];
  } x87;
  __asm__ volatile("fnstenv %0" : "=m"(x87));
  x87.control = modes >> 32;
  x87.status = (x87.status & ~0x80ff) | flags >> 32;
  __asm__ volatile("fldenv %0" : : "m"(x87) : "memory");
}

#elif defined(__aarch64__)
static inline FloatState float_state(void) {
  uint64_t modes, flags;
  __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(modes), "=r"(flags) : : "memory");
  return (FloatState){modes, flags};
}

static inline void set_float_state(uint64_t modes, uint64_t flags) {
  __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(modes), "r"(flags) : "memory");
}

#else
// One register holds both.
#if defined(__riscv)
static const uint64_t flag_bits = 0x1f;
#define READ_REGISTER "frcsr %0"
#define WRITE_REGISTER "fscsr %0"
#elif defined(__loongarch__)
static const uint64_t flag_bits = 0x1f1f0000;
#define READ_REGISTER "movfcsr2gr %0, $fcsr0"
#define WRITE_REGISTER "movgr2fcsr $fcsr0, %0"
#elif defined(__s390x__)
static const uint64_t flag_bits = 0x00ffff00;
#define READ_REGISTER "efpc %0"
#define WRITE_REGISTER "sfpc %0"
#elif defined(__powerpc64__)
static const uint64_t flag_bits = 0xffffff00;
#define READ_REGISTER "mffs %0"
#define WRITE_REGISTER "mtfsf 255, %0"
#endif

#ifdef __powerpc64__
typedef double Register;
#define IN_CLASS "f"
#else
typedef uint64_t Register;
#define IN_CLASS "r"
#endif

static inline FloatState float_state(void) {
  Register value;
  __asm__ volatile(READ_REGISTER : "=" IN_CLASS(value) : : "memory");
  uint32_t bits = __builtin_bit_cast(uint64_t, value);
  return (FloatState){bits & ~flag_bits, bits & flag_bits};
}

static inline void set_float_state(uint64_t modes, uint64_t flags) {
#if defined(__powerpc64__) && defined(__linux__)
  // Here an exception traps only if the kernel, too, has been asked for it by this thread.
  enum { trap_bits = 0xf8, set_exception_mode = 12, disabled = 0, precise = 3 };
  if ((modes ^ float_state().modes) & trap_bits)
    system_call(sys_prctl, set_exception_mode, modes & trap_bits ? precise : disabled, 0, 0, 0, 0);
#endif
  __asm__ volatile(WRITE_REGISTER : : IN_CLASS(__builtin_bit_cast(Register, modes | flags)) : "memory");
}
#endif
