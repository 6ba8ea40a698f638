// Linux's system calls, made directly: they use no name of the C library and leave errno alone.
// The architectures are those that `registration/src/platform.ts` lists.
#pragma once
#include "runtime.h"

#ifdef __linux__
#define HAS_SYSTEM_CALLS 1

#if defined(__x86_64__)
enum { sys_read = 0, sys_close = 3, sys_mmap = 9, sys_munmap = 11, sys_getpid = 39, sys_gettid = 186, sys_openat = 257 };
#elif defined(__aarch64__) || defined(__riscv) || defined(__loongarch__)
enum { sys_read = 63, sys_close = 57, sys_mmap = 222, sys_munmap = 215, sys_getpid = 172, sys_gettid = 178, sys_openat = 56 };
#elif defined(__powerpc64__)
enum { sys_read = 3, sys_close = 6, sys_mmap = 90, sys_munmap = 91, sys_getpid = 20, sys_gettid = 207, sys_openat = 286 };
enum { sys_prctl = 171 };
#elif defined(__s390x__)
enum { sys_read = 3, sys_close = 6, sys_mmap = 90, sys_munmap = 91, sys_getpid = 20, sys_gettid = 236, sys_openat = 288 };
#else
#undef HAS_SYSTEM_CALLS
#endif
#endif

#ifdef HAS_SYSTEM_CALLS
#define IN_REGISTER(name, value) register long name __asm__(#name) = value

/// A failure gives minus the error's number.
static inline long system_call(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
  IN_REGISTER(r10, d); IN_REGISTER(r8, e); IN_REGISTER(r9, f);
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  IN_REGISTER(x8, number); IN_REGISTER(x0, a); IN_REGISTER(x1, b); IN_REGISTER(x2, c);
  IN_REGISTER(x3, d); IN_REGISTER(x4, e); IN_REGISTER(x5, f);
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
#elif defined(__riscv) || defined(__loongarch__)
  IN_REGISTER(a7, number); IN_REGISTER(a0, a); IN_REGISTER(a1, b); IN_REGISTER(a2, c);
  IN_REGISTER(a3, d); IN_REGISTER(a4, e); IN_REGISTER(a5, f);
#ifdef __riscv
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5) : "memory");
#else
  __asm__ volatile("syscall 0" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5)
                   : "$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7", "$t8", "memory");
#endif
  return a0;
#elif defined(__powerpc64__)
  // A failure sets the summary-overflow bit, and gives the number itself.
  IN_REGISTER(r0, number); IN_REGISTER(r3, a); IN_REGISTER(r4, b); IN_REGISTER(r5, c);
  IN_REGISTER(r6, d); IN_REGISTER(r7, e); IN_REGISTER(r8, f);
  __asm__ volatile("sc\n bns+ 1f\n neg %1, %1\n1:"
                   : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6), "+r"(r7), "+r"(r8)
                   : : "r9", "r10", "r11", "r12", "cr0", "ctr", "xer", "memory");
  return r3;
#elif defined(__s390x__)
  // mmap alone takes its arguments from memory.
  long arguments[] = {a, b, c, d, e, f};
  IN_REGISTER(r1, number); IN_REGISTER(r2, number == sys_mmap ? (long)arguments : a);
  IN_REGISTER(r3, b); IN_REGISTER(r4, c); IN_REGISTER(r5, d);
  __asm__ volatile("svc 0" : "+r"(r2) : "r"(r1), "r"(r3), "r"(r4), "r"(r5) : "memory");
  return r2;
#endif
}

static inline long this_process(void) { return system_call(sys_getpid, 0, 0, 0, 0, 0, 0); }
#endif
