// Holds up the helpers of a standing team in the way that the argument names. Linked with --wrap.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void Nest(int n, const double *a, double *c);
Nest logarithms;
void __real_GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);

enum { n = 600 };
static double a[n * n], c[n * n];
static atomic_int teams, is_gate_shut, helper, waits_for_helper, stalls, borrowed_core;

void __wrap_GOMP_parallel(void (*member)(void *), void *argument, unsigned size, unsigned flags) {
  teams++;
  while (is_gate_shut) sched_yield();
  __real_GOMP_parallel(member, argument, size, flags);
}

static cpu_set_t helpers_cores;
static atomic_int is_chosen, has_moved;

/// So that the core which the caller lends is a new one for the helper.
static void keep_off_helpers_cores(void) {
  cpu_set_t own;
  sched_getaffinity(0, sizeof own, &own);
  CPU_XOR(&own, &own, &helpers_cores);
  sched_setaffinity(0, sizeof own, &own);
}

double __wrap_log(double x) {
  if (gettid() == getpid()) {
    while (waits_for_helper && !helper) sched_yield();
    if (stalls && !has_moved++) keep_off_helpers_cores();
  } else if (!atomic_exchange(&is_chosen, 1)) {
    sched_getaffinity(0, sizeof helpers_cores, &helpers_cores);
    helper = gettid();
    // It sleeps in the middle of its part, until the caller moves it.
    cpu_set_t now = helpers_cores;
    for (; stalls && CPU_EQUAL(&helpers_cores, &now); sched_getaffinity(0, sizeof now, &now)) usleep(2000);
    borrowed_core = stalls && CPU_COUNT(&now) == 1;
  }
  return x + 1;
}

static int is_right(Nest *nest, int round) {
  for (int i = 0; i < n * n; i++) a[i] = i + round;
  nest(n, a, c);
  for (int i = 0; i < n * n; i++)
    if (c[i] != i + round + 1) return 0;
  return 1;
}

static int threads(void) {
  struct stat tasks;
  stat("/proc/self/task", &tasks);
  return tasks.st_nlink - 2;
}

static int finished;
void omp_set_num_threads(int);

static void *outgrow_teams(void *unused) {
  pthread_cancel(pthread_self());
  for (int size = 2; size <= 4; size++) omp_set_num_threads(size), finished += is_right(logarithms, size);
  return 0;
}

int main(int count, char **words) {
  alarm(60);
  const char *mode = words[1];
  int right = 1;
  if (!strcmp(mode, "late")) {
    is_gate_shut = 1;
    for (int round = 0; round < 20; round++) right &= is_right(logarithms, round);
    is_gate_shut = 0;
    while (!teams) usleep(1000);
    printf("right %d, teams %d, helped %d", right, teams, helper != 0);
  } else if (!strcmp(mode, "stalled")) {
    waits_for_helper = stalls = 1;
    right = is_right(logarithms, 0);
    printf("right %d, borrowed %d", right, borrowed_core);
  } else if (!strcmp(mode, "idle")) {
    waits_for_helper = 1;
    right = is_right(logarithms, 0);
    while (threads() > 1) usleep(10000);
    helper = 0, is_chosen = 0;
    right &= is_right(logarithms, 1);
    printf("right %d, teams %d", right, teams);
    pthread_exit(0);
  } else if (!strcmp(mode, "cancelled")) {
    pthread_t thread;
    pthread_create(&thread, 0, outgrow_teams, 0);
    pthread_join(thread, 0);
    printf("finished %d", finished);
  }
}
