// Drives the measured choice on a made-up clock.
// Arguments: calls, classes of sizes, the forecast's upper bits, and for each version its predicted and true cycles.
// It prints the version of each call, with a star if the call was timed.
#define now real_now
#include "clock.h"
#undef now
static uint64_t clock_reading = 1000000;
static uint64_t now(void) { return clock_reading; }
#include "choice.c"
#include <stdio.h>
#include <stdlib.h>

static Site site;

int main(int count, char **words) {
  enum { work = 1024 };
  long calls = atol(words[1]), classes = atol(words[2]), cycles[most_versions];
  uint64_t forecast = (uint64_t)atol(words[3]) << most_versions * cost_bits;
  for (int version = 0; 5 + 2 * version < count; version++) {
    uint64_t cost = steps_of(atol(words[4 + 2 * version])) - steps_of(work) + cost_of_one_cycle;
    forecast |= cost << version * cost_bits;
    cycles[version] = atol(words[5 + 2 * version]);
  }
  for (long call = 0; call < calls; call++) {
    uint64_t ticket = hedron_choice_begin(&site, forecast, work, 3 << call % classes, 1, 1);
    clock_reading += cycles[ticket & version_mask];
    if (ticket & timed_bit) hedron_choice_end(&site, ticket);
    printf(ticket & timed_bit ? "%d*\n" : "%d\n", (int)(ticket & version_mask));
  }
}
