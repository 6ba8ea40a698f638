// Threads and a signal handler share one call site, with more classes of sizes than it has room for.
#include "choice.c"
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static Site site;
static int strays, timed;

/// Versions 0 to 2 exist.
static void call(uint64_t length) {
  uint64_t cost = cost_of_one_cycle;
  uint64_t forecast = 1ull << most_versions * cost_bits | cost << 2 * cost_bits | cost << cost_bits | cost;
  uint64_t ticket = hedron_choice_begin(&site, forecast, 1000, length, 1, 1);
  if ((ticket & version_mask) > 2) __atomic_fetch_add(&strays, 1, __ATOMIC_RELAXED);
  if (!(ticket & timed_bit)) return;
  __atomic_store_n(&timed, 1, __ATOMIC_RELAXED);
  hedron_choice_end(&site, ticket);
}

static void on_signal(int number) { call(number); }

static void *caller(void *unused) {
  for (int at = 0; at < 50000; at++) {
    call(3 << at % 6);
    if (at % 500 == 0) raise(SIGUSR1);
  }
  return unused;
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
  pthread_t threads[4];
  for (int at = 0; at < 4; at++) pthread_create(&threads[at], NULL, caller, NULL);
  for (int at = 0; at < 4; at++) pthread_join(threads[at], NULL);
  printf("timed=%d strays=%d\n", timed, strays);
}
