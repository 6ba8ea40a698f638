// Keeps a driver from harming a program that does not know of it. Only the thread that has the device calls these.
#include "shield.h"

typedef struct {
  const char *file;
  void *base;
  const char *symbol;
  void *address;
} Place;

/// Weak, since an older C library has them in libraries of their own.
#define OPTIONAL __attribute__((weak))
OPTIONAL void *dlopen(const char *name, int mode);
OPTIONAL int dlclose(void *library), dladdr(const void *address, Place *);
OPTIONAL int pthread_create(uintptr_t *thread, const void *attributes, void *run, void *argument);
OPTIONAL int pthread_timedjoin_np(uintptr_t thread, void **result, const long deadline[2]);
int clock_gettime(int clock, long time[2]);
long getauxval(unsigned long type);

#ifdef __x86_64__
enum { sys_rt_sigaction = 13, sys_rt_sigprocmask = 14 };
#else
enum { sys_rt_sigaction = 134, sys_rt_sigprocmask = 135 };
#endif

/// The threads that a driver starts inherit the mask, and so take none of the program's signals. Gives the old one.
SELDOM uint64_t hedron_shield_block_signals(void) {
  enum { block = 0 };
  // Faults, and the two signals of the C library's own, must get through.
  const uint64_t kept = 1 << 3 | 1 << 4 | 1 << 6 | 1 << 7 | 1 << 10 | 1 << 30 | 3ull << 31;
  uint64_t blocked = ~kept, before;
  system_call(sys_rt_sigprocmask, block, (long)&blocked, (long)&before, sizeof before, 0, 0);
  return before;
}

SELDOM void hedron_shield_restore_mask(uint64_t mask) {
  enum { set = 2 };
  system_call(sys_rt_sigprocmask, set, (long)&mask, 0, sizeof mask, 0, 0);
}

static void exchange(int signal, const Action *next, Action *before) {
  system_call(sys_rt_sigaction, signal, (long)next, (long)before, sizeof(uint64_t), 0, 0);
}

SELDOM void hedron_shield_note_handlers(Shield *shield) {
  for (int signal = 1; signal <= signal_count; signal++) exchange(signal, NULL, &shield->actions[signal - 1]);
}

static void *module_of(const void *address) {
  Place place;
  return dladdr && dladdr(address, &place) ? place.base : NULL;
}

/// A driver's compiler installs handlers of its own. One in the program or in this library is another thread's doing.
SELDOM void hedron_shield_restore_handlers(Shield *shield) {
  enum { program_headers = 3 };
  for (int signal = 1; signal <= signal_count; signal++) {
    Action now, *before = &shield->actions[signal - 1];
    exchange(signal, NULL, &now);
    void *module = now.handler == before->handler ? NULL : module_of(now.handler);
    if (module && module != module_of(shield) && module != module_of((void *)getauxval(program_headers)))
      exchange(signal, before, NULL);
  }
}

/// The nth wait in a row lasts 1/n² s, so all together take under two.
SELDOM static bool has_prober_ended(Shield *shield) {
  enum { real_time = 0, second = 1000000000 };
  long deadline[2], waits = ++shield->waits;
  clock_gettime(real_time, deadline);
  deadline[1] += second / waits / waits;
  if (deadline[1] >= second) deadline[0]++, deadline[1] -= second;
  if (pthread_timedjoin_np(shield->prober, NULL, deadline) != 0) return false;
  shield->waits = 0;
  return true;
}

/// A driver's threads load code, and would wait for ever while this thread runs the constructors of a library. So a
/// thread of ours tries the loader's lock first. It runs only the C library's `dlclose`, and so may outlive this library.
SELDOM uint64_t hedron_shield_is_loader_free(Shield *shield) {
  enum { lazily = 1 };
  if (!dlopen || !dlclose || !pthread_create || !pthread_timedjoin_np) return true;
  if (shield->waits > 0 && !has_prober_ended(shield)) return false;
  uint64_t mask = hedron_shield_block_signals();
  bool has_started = pthread_create(&shield->prober, NULL, dlclose, dlopen(NULL, lazily)) == 0;
  hedron_shield_restore_mask(mask);
  return has_started && has_prober_ended(shield);
}
