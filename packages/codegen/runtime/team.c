// Makes a team act as its caller would alone. The members compute under the caller's floating-point modes; the flags
// and the errno that they raise reach the caller; and neither the members nor the OpenMP runtime leave another trace.
#include "team.h"
#include "crew.h"
#include "errno.h"
#include "float-state.h"
#include "rest.h"

#if defined(__x86_64__) || defined(__aarch64__)
#include "clock.h"
#else
// Other counters trap. Without any time there is no debt, and teams never rest.
static uint64_t now(void) { return 0; }
#endif

int omp_in_parallel(void), omp_get_max_threads(void);
bool hedron_fork_allows_threads(void);

#ifdef HEDRON_THREAD_SANITIZER
// It cannot see how an OpenMP runtime orders its threads.
void __tsan_release(void *), __tsan_acquire(void *);
#define hand_over __tsan_release
#define take_over __tsan_acquire
#else
static void hand_over(void *channel) {}
static void take_over(void *channel) {}
#endif

/// How many threads a team may have. If `wanted` is 0, the OpenMP runtime chooses.
uint64_t hedron_team_size(uint64_t wanted) {
  if (!hedron_fork_allows_threads()) return 1;
  // The first call sets up the OpenMP runtime.
  int error = errno;
  FloatState floats = float_state();
  int size = omp_in_parallel() ? 1 : wanted ? (int)wanted : omp_get_max_threads();
  set_float_state(floats.modes, floats.flags);
  errno = error;
  return size > 1 ? size : 1;
}

typedef struct {
  Task *share;
  void *context;
  /// The caller's modes, and the flags of the caller and of all members that have finished.
  FloatState floats;
  /// The caller's errno, until a member sets its own.
  int error;
  /// Set if the run is booked, with the cycles that the caller and that all others spent in their shares.
  bool is_timed;
  uint64_t own_cycles, helpers_cycles;
} Team;

static void serve(void *address, uint64_t member, uint64_t members) {
  Team *team = address;
  take_over(&team->share);
  int own_error = errno;
  FloatState own = float_state();
  set_float_state(team->floats.modes, 0);
  errno = 0;
  uint64_t begun = team->is_timed ? now() : 0;
  team->share(team->context, member, members);
  if (team->is_timed) __atomic_fetch_add(member ? &team->helpers_cycles : &team->own_cycles, now() - begun, __ATOMIC_RELAXED);
  __atomic_fetch_or(&team->floats.flags, float_state().flags, __ATOMIC_RELAXED);
  int error = errno;
  if (error) __atomic_store_n(&team->error, error, __ATOMIC_RELAXED);
  set_float_state(own.modes, own.flags);
  errno = own_error;
  hand_over(&team->error);
}

static bool ran_with_crew(Start *start, Team *team, uint64_t size) {
#ifdef HAS_CREW
  return hedron_crew_run(start, serve, team, size);
#else
  return false;
#endif
}

void hedron_team_run(Start *start, Task *share, void *context, uint64_t size, uint64_t may_adapt) {
  uint64_t begun = may_adapt ? now() : 0;
  if (may_adapt && hedron_rest_lasts(begun)) return share(context, 0, 1);
  FloatState floats = float_state();
  // Field by field, since an initializer with zeros could become a call of memset.
  Team team;
  team.share = share, team.context = context, team.error = errno, team.is_timed = may_adapt;
  team.floats.modes = floats.modes, team.floats.flags = floats.flags;
  team.own_cycles = team.helpers_cycles = 0;
  hand_over(&team.share);
  if (!may_adapt || !ran_with_crew(start, &team, size)) start(serve, &team, size);
  take_over(&team.error);
  set_float_state(floats.modes, team.floats.flags);
  errno = team.error;
  if (may_adapt) hedron_rest_book(begun, now(), team.own_cycles, team.helpers_cycles, size);
}
