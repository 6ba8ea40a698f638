// A stand-in for OpenMP on targets whose libraries are not installed. It runs the members one after the other, each in
// a floating-point state of its own, as a thread would have. The status is 0 if all is well.
#include "../../../packages/codegen/runtime/float-state.h"
#include "bare.h"

void divide(int, const double *, const double *, double *);

static int error, member, members, has_leaked;
static FloatState initial;
int *__errno_location(void) { return &error; }
int pthread_atfork(void *before, void *in_parent, void *in_child) { return 0; }
int omp_in_parallel(void) { return 0; }
int omp_get_max_threads(void) { return 3; }
int omp_get_thread_num(void) { return member; }
int omp_get_num_threads(void) { return members; }

void GOMP_parallel(void (*serve)(void *), void *team, unsigned size, unsigned flags) {
  FloatState caller = float_state();
  for (members = size, member = 0; member < members; member++) {
    set_float_state(initial.modes, 0);
    serve(team);
    has_leaked |= float_state().modes != initial.modes || float_state().flags != 0;
  }
  set_float_state(caller.modes, caller.flags);
}

// The mode that rounds upward, and the flag of a division by zero, from each processor's manual.
#if defined(__x86_64__)
enum { upward = 0x4000, by_zero = 0x4 };
#elif defined(__aarch64__)
enum { upward = 0x400000, by_zero = 0x2 };
#elif defined(__riscv)
enum { upward = 0x60, by_zero = 0x8 };
#elif defined(__powerpc64__)
enum { upward = 0x2, by_zero = 0x4000000 };
#elif defined(__s390x__)
enum { upward = 0x2, by_zero = 0x400000 };
#elif defined(__loongarch__)
enum { upward = 0x200, by_zero = 0x80000 };
#endif

static int run(void) {
  enum { n = 300, last = n * n - 1 };
  static double a[n * n], b[n * n], c[n * n];
  for (int i = 0; i <= last; i++) a[i] = 1, b[i] = 3;
  initial = float_state();
  set_float_state(initial.modes | upward, 0);
  divide(n, a, b, c);
  if (members != 3) return 1;
  if (float_state().flags & by_zero || float_state().modes != (initial.modes | upward)) return 2;
  if (c[last] != 0x1.5555555555556p-2) return 3;
  b[last] = 0;
  divide(n, a, b, c);
  return float_state().flags & by_zero ? 4 * has_leaked : 5;
}
