/* One nest, called in the circumstances that the first argument names. Its result depends on the earlier one. */
#define _GNU_SOURCE
#include "nests.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

NEST void update(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > -0.4) c[i * n + j] += sqrt(b[i * n + j] + 1) / 3 + b[i * n + j] * 1e-310;
}

enum { side = 128, cells = side * side, threads = 4 };
static double *a, *b;

SUPPORT void *call(void *c) {
  errno = EINTR;
  update(opaque(side), a, b, c);
  return (void *)(long)errno;
}

SUPPORT void call_and_print(double *c) {
  printf("errno %ld\n", (long)call(c));
  for (int at = 0; at < cells; at++)
    if (isnan(c[at])) c[at] = NAN;
  print_hash("c", c, cells * sizeof *c);
  fflush(stdout);
}

SUPPORT void flush_to_zero(void) {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
  __asm__ volatile("msr fpcr, %0" : : "r"(1ul << 24));
#endif
}

SUPPORT void call_at_exit(void) { call_and_print(doubles(cells)); }

/* The handlers are as they were, and no thread of the driver's takes a signal that the program waits for. */
SUPPORT void print_signals(void) {
  struct sigaction action;
  for (int signal = 1; signal < 32; signal++)
    if (sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL) printf("%d is handled\n", signal);
  sigset_t set;
  int taken;
  sigemptyset(&set), sigaddset(&set, SIGTERM), sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGTERM);
  usleep(20000), sigwait(&set, &taken);
  printf("took %d\n", taken);
}

#ifdef AS_LIBRARY
__attribute__((constructor)) SUPPORT void on_loading(void) {
  a = doubles(cells), b = doubles(cells);
  call_and_print(doubles(cells)), call_and_print(doubles(cells));
}
#endif

__attribute__((optnone)) int main(int count, char **arguments) {
  const char *when = count > 1 ? arguments[1] : "";
  double *c = doubles(cells);
  a = doubles(cells), b = doubles(cells);
  if (!strcmp(when, "upward")) fesetround(FE_UPWARD);
  if (!strcmp(when, "flushing")) flush_to_zero();
  if (!strcmp(when, "trapping")) feenableexcept(FE_INVALID);
  if (!strcmp(when, "negative")) a[777] = 0, b[777] = -5;
  if (!strcmp(when, "overlapping")) b = c;
  if (!strcmp(when, "unmapped")) {
    b = memcpy(mmap(NULL, cells * sizeof *b, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), b, cells * sizeof *b);
    mprotect(b + cells / 2, cells / 2 * sizeof *b, PROT_NONE);
    for (int at = cells / 2; at < cells; at++) a[at] = -1;
  }
  if (!strcmp(when, "exiting")) atexit(call_at_exit);
  call_and_print(c);
  if (!strcmp(when, "signalled")) print_signals();
  if (!strcmp(when, "forking")) {
    if (fork() == 0) call_and_print(c), exit(0);
    wait(NULL);
  }
  if (!strcmp(when, "threads")) {
    pthread_t others[threads];
    double *own[threads];
    for (int at = 0; at < threads; at++) own[at] = doubles(cells);
    for (int at = 0; at < threads; at++) pthread_create(&others[at], NULL, call, own[at]);
    for (int at = 0; at < threads; at++) pthread_join(others[at], NULL), print_hash("own", own[at], cells * sizeof *c);
  }
  call_and_print(c);
}
