// The measured choice: times the versions of a nest on the program's own calls, and keeps the fastest.
//
// For each class of sizes one version leads, at first the cost model's favourite. A duel is a burst of timed calls of
// the leader and then one of a challenger; the quickest call of a burst counts. Before a duel the leader runs untimed
// for 50 times as long as the duel is expected to lose, which holds the cost of exploring to 2%. Each rematch waits
// four times as long again. Nothing here takes a lock or makes a system call.
#include "choice.h"
#include "clock.h"

enum {
  /// A burst lasts this many cycles, which outlasts cold branches and the waking of wide vector units. That much may
  /// also be lost without a wait on the first burst of a version.
  burst_cycles = 100000,
  /// A call of this many cycles is a burst by itself.
  long_call = 1000000,
  /// Calls under this many cycles settle for good, since even counting them would make threads fight over the line.
  short_call = 50000,
  bursts_to_settle = 3,
  /// A site with more classes of sizes than it has room for gives one away this seldom.
  cycles_between_takeovers = 16000000,
  /// What the first team of threads may take to start on a virtual machine.
  first_team = 15000000,
  wait_per_loss = 50,
  /// In steps: a challenger must be 4% faster, and a call is far over its predicted time at 2.5 times that.
  lead = 2,
  far_over = 42,
};
static const uint32_t for_ever = UINT32_MAX;

static uint64_t favourite_of(uint64_t forecast) { return forecast >> most_versions * cost_bits & version_mask; }

/// Null if all classes are in use, and one has changed hands lately.
static Class *take_class(Site *site, uint32_t tag, uint64_t forecast) {
  uint64_t time = now();
  uint32_t takeovers = GET(site->takeovers);
  if (takeovers >= class_count && time - GET(site->taken_at) < cycles_between_takeovers) return NULL;
  SET(site->taken_at, time);
  SET(site->takeovers, takeovers + 1);
  Class *class = &site->classes[takeovers % class_count];
  for (int version = 0; version < most_versions; version++) {
    SET(class->cost[version], forecast >> version * cost_bits & ((1 << cost_bits) - 1));
    SET(class->bursts[version], 0);
  }
  SET(class->leader, favourite_of(forecast));
  SET(class->timed, favourite_of(forecast));
  SET(class->wait, 0);
  SET(class->calls, 0);
  SET(class->is_paid, false);
  SET(class->is_cold, false);
  SET(class->threaded, forecast >> (most_versions * cost_bits + 2));
  SET(class->tag, tag);
  return class;
}

SELDOM static uint64_t begin_unsettled(Site *site, Class *class, uint32_t tag, uint64_t forecast, uint64_t work) {
  if (!class) class = take_class(site, tag, forecast);
  if (!class) return favourite_of(forecast);
  uint64_t version = GET(class->timed);
  uint64_t ticket = version | timed_bit | (version == GET(class->leader) ? 0 : exploring_bit);
  return ticket | (class - site->classes) << class_shift | steps_of(work) << work_shift | now() << start_shift;
}

/// Gives the ticket of a call. `forecast` has the predicted cost of each version, above those the favourite,
/// and above that the versions with threads.
uint64_t hedron_choice_begin(Site *site, uint64_t forecast, uint64_t work, uint64_t first, uint64_t second,
                             uint64_t third) {
  uint32_t tag = tag_of(first, second, third);
  for (Class *class = site->classes; class < site->classes + class_count; class++) {
    if (GET(class->tag) != tag) continue;
    uint32_t wait = GET(class->wait);
    if (wait == 0) return begin_unsettled(site, class, tag, forecast, work);
    uint64_t leader = GET(class->leader);
    if (wait != for_ever) SET(class->wait, wait - 1);
    else if (leader == 0 && GET(site->resting_work) == 0 && work <= UINT32_MAX) SET(site->resting_work, work);
    return leader;
  }
  return begin_unsettled(site, NULL, tag, forecast, work);
}

/// The calls of the leader that pay for a burst of the version.
SELDOM static int64_t price_of(Class *class, int version, int64_t work) {
  int64_t own = cycles_of(GET(class->cost[GET(class->leader)]), work), other = cycles_of(GET(class->cost[version]), work);
  int64_t calls = other >= long_call ? 1 : 2 + burst_cycles / other;
  // Even a version that is expected to be faster may not be.
  int64_t loss = calls * (other > own + own / 4 ? other - own : own / 4);
  int bursts = GET(class->bursts[version]);
  if (bursts == 0 && other < long_call) loss -= burst_cycles;
  int threaded = GET(class->threaded);
  if (bursts == 0 && threaded >> version & 1 && !(threaded >> GET(class->leader) & 1)) loss += first_team;
  int64_t price = loss <= 0 ? 0 : loss * wait_per_loss / own;
  int backing_off = 2 * (bursts < 8 ? bursts : 8);
  return price < (for_ever - 1) >> backing_off ? price << backing_off : for_ever - 1;
}

/// The version that is cheapest to try, or the leader if there is nothing more to learn.
SELDOM static int challenger_of(Class *class, int64_t work) {
  int leader = GET(class->leader), challenger = leader;
  bool may_settle = cycles_of(GET(class->cost[leader]), work) < short_call;
  for (int version = 0; version < most_versions; version++) {
    if (version == leader || GET(class->cost[version]) == 0) continue;
    if (may_settle && GET(class->bursts[version]) >= bursts_to_settle) continue;
    if (challenger == leader || price_of(class, version, work) < price_of(class, challenger, work)) challenger = version;
  }
  return challenger;
}

SELDOM static void await_duel(Class *class, int64_t work) {
  int leader = GET(class->leader), challenger = challenger_of(class, work);
  uint32_t wait = challenger == leader ? for_ever : price_of(class, challenger, work);
  SET(class->wait, wait);
  SET(class->is_paid, true);
  // After a wait, the leader is timed afresh: the data or the machine's load may have changed.
  SET(class->timed, wait == 0 ? challenger : leader);
}

/// `expected` is the leader's cost before this burst.
static void after_leader(Class *class, int64_t expected, int64_t work) {
  int leader = GET(class->leader);
  int64_t cost = GET(class->cost[leader]);
  bool is_first = GET(class->bursts[leader]) == 1;
  // A machine that runs the leader faster than predicted will also run the others so.
  for (int version = 0; is_first && cost < expected && version < most_versions; version++) {
    int64_t other = GET(class->cost[version]);
    if (version != leader && other > expected - cost) SET(class->cost[version], other - (expected - cost));
  }
  if (leader != 0 && GET(class->bursts[0]) == 0 && cost >= expected + far_over && cost >= GET(class->cost[0])) {
    SET(class->is_cold, is_first && cycles_of(cost, work) >= long_call);
    SET(class->timed, 0);
  } else if (GET(class->is_paid)) {
    SET(class->timed, challenger_of(class, work));
    if (GET(class->timed) == leader) SET(class->wait, for_ever);
  } else {
    await_duel(class, work);
  }
}

static void after_challenger(Class *class, int challenger, int64_t work) {
  int leader = GET(class->leader);
  int64_t gain = GET(class->cost[leader]) - GET(class->cost[challenger]);
  if (gain >= lead) SET(class->leader, challenger);
  await_duel(class, work);
  if (gain >= lead && gain < 2 * steps_per_octave && GET(class->is_cold)) {
    SET(class->wait, 0);
    SET(class->timed, leader);
  }
  SET(class->is_cold, false);
}

/// Ends a timed call, whichever loops have run.
SELDOM void hedron_choice_end(Site *site, uint64_t ticket) {
  uint64_t cycles = ((now() << start_shift) - (ticket >> start_shift << start_shift)) >> start_shift;
  Class *class = &site->classes[(ticket >> class_shift) % class_count];
  int version = ticket & version_mask;
  // Another caller may have ended this burst.
  if (GET(class->wait) != 0 || GET(class->timed) != version) return;

  int64_t work = ticket >> work_shift & ((1 << (start_shift - work_shift)) - 1);
  int64_t cost = steps_of(cycles) - work + cost_of_one_cycle;
  if (cost < 1) cost = 1;
  int calls = GET(class->calls) + 1;
  if (calls > 1 && GET(class->least) < cost) cost = GET(class->least);
  // Only the quickest call counts toward the length of the burst, so that a cold first one does not end it.
  int64_t quickest = cycles_of(cost, work);
  bool is_over = quickest >= long_call || (calls > 1 && calls * quickest >= burst_cycles) || calls == UINT8_MAX;
  SET(class->least, cost);
  SET(class->calls, is_over ? 0 : calls);
  if (!is_over) return;

  int64_t expected = GET(class->cost[version]);
  int bursts = GET(class->bursts[version]);
  SET(class->cost[version], cost);
  SET(class->bursts[version], bursts + (bursts < UINT8_MAX));
  if (version == GET(class->leader)) after_leader(class, expected, work);
  else after_challenger(class, version, work);
}
