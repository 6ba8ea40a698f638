// A standing team of helpers that the caller never waits to arrive.
//
// OpenMP has a barrier at each end of a team, and on a shared machine a member may need milliseconds to get a core.
// So the caller stays outside: it makes one thread, the lead, which starts the OpenMP team, and that serves one loop
// after another. For each loop the caller offers every helper a part, does its own, and takes back the offers that
// still stand.
#include "crew.h"
#include "clock.h"
#include "cores.h"

// Weak, so that a program links without `-pthread`. One that lacks any of them gets ordinary teams.
#define OPTIONAL __attribute__((weak))
OPTIONAL int pthread_create(uintptr_t *thread, const void *attributes, void *(*run)(void *), void *argument);
OPTIONAL int pthread_join(uintptr_t thread, void **result);
OPTIONAL int pthread_getcpuclockid(uintptr_t thread, int *clock);
OPTIONAL int pthread_setcancelstate(int state, int *before);
OPTIONAL int omp_get_proc_bind(void);
OPTIONAL int dladdr(const void *address, const char *facts[4]);
OPTIONAL void *dlopen(const char *path, int mode);

enum {
  most_helpers = 255,
  /// In cycles. A thread that waits keeps its core for the first, and offers it to others until the second.
  eager_wait = 50000,
  polite_wait = 3000000,
  /// Then the team ends, so that it keeps no process alive.
  idle_seconds = 1,
};

enum { nobody, a_caller, a_helper };
enum { vacant, offered, taken };
typedef struct {
  _Alignas(cache_line) uint32_t state;
  /// 0 until it is known.
  int thread;
} Seat;

struct {
  /// Only the thread that holds the crew changes the fields up to `cores`.
  uint32_t holder;
  bool was_late;
  long process;
  uintptr_t lead;
  Start *start;
  uint64_t helpers;
  /// The helpers keep off the caller's core. Linux would often wake them there, and leave them for milliseconds.
  unsigned callers_core;
  Cores cores;
  _Alignas(cache_line) Task *task;
  void *argument;
  uint64_t members;
  _Alignas(cache_line) uint32_t bell;
  bool has_sleepers, is_at_work;
  Seat seats[most_helpers];
} hedron_crew;

#define crew hedron_crew
#define GET(field) __atomic_load_n(&(field), __ATOMIC_SEQ_CST)
#define SET(field, value) __atomic_store_n(&(field), (value), __ATOMIC_SEQ_CST)
#define SWAP(field, value) __atomic_exchange_n(&(field), (value), __ATOMIC_SEQ_CST)

static bool replace(uint32_t *word, uint32_t from, uint32_t to) {
  return __atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static bool hold(uint32_t holder) { return replace(&crew.holder, nobody, holder); }
static void release(void) { SET(crew.holder, nobody); }

static void wake_sleepers(void) {
  if (!SWAP(crew.has_sleepers, false)) return;
  __atomic_fetch_add(&crew.bell, 1, __ATOMIC_SEQ_CST);
  wake_all_on(&crew.bell);
}

static void dismiss(void) {
  SET(crew.is_at_work, false);
  wake_sleepers();
}

// The helpers' side.

static bool has_news(Seat *seat) { return GET(seat->state) == offered || !GET(crew.is_at_work); }

static void await_news(Seat *seat) {
  for (uint64_t begun = now(), waited = 0; waited < polite_wait; waited = now() - begun) {
    if (has_news(seat)) return;
    waited < eager_wait ? relax() : yield_core();
  }
  uint32_t bell = GET(crew.bell);
  SET(crew.has_sleepers, true);
  if (has_news(seat) || sleep_on(&crew.bell, bell, idle_seconds) || !hold(a_helper)) return;
  dismiss();
  release();
}

/// The thread goes back to OpenMP with the cores that it came with.
static void help(void *unused, uint64_t index, uint64_t helpers) {
  Seat *seat = &crew.seats[index];
  Cores own;
  read_own_cores(&own);
  SET(seat->thread, this_thread());
  keep_to(0, &crew.cores);
  for (; GET(crew.is_at_work); await_news(seat)) {
    if (!replace(&seat->state, offered, taken)) continue;
    crew.task(crew.argument, index + 1, crew.members);
    SET(seat->state, vacant);
  }
  SET(seat->thread, 0);
  keep_to(0, &own);
}

SELDOM static void *lead(void *unused) {
  crew.start(help, NULL, crew.helpers);
  return NULL;
}

// The caller's side.

static void move(Seat *seat, const Cores *cores) {
  int thread = GET(seat->thread);
  if (thread) keep_to(thread, cores);
}

SELDOM static void move_here(Seat *seat) {
  Cores here;
  clear_cores(&here);
  toggle_core(&here, this_core());
  move(seat, &here);
}

/// False if the caller may use no other core.
SELDOM static bool make_room(void) {
  crew.callers_core = this_core();
  if (!read_own_cores(&crew.cores)) return false;
  toggle_core(&crew.cores, crew.callers_core);
  for (uint64_t index = 0; index < crew.helpers; index++) move(&crew.seats[index], &crew.cores);
  return has_cores(&crew.cores);
}

/// A forked child has only the record of its parent's crew.
SELDOM static void disband(void) {
  if (crew.helpers && crew.process == this_process()) {
    for (uint64_t index = 0; GET(crew.is_at_work) && index < crew.helpers; index++) move_here(&crew.seats[index]);
    dismiss();
    // A loop is no place for its thread to be cancelled at.
    enum { disabled = 1 };
    int before;
    pthread_setcancelstate(disabled, &before);
    pthread_join(crew.lead, NULL);
    pthread_setcancelstate(before, &before);
  }
  crew.helpers = 0;
}

/// libgomp's threads end some time after their team, so it must outlast a library that alone has brought it in.
SELDOM static void keep_openmp_loaded(void) {
  enum { lazily = 1, only_if_loaded = 4, for_good = 0x1000 };
  const char *facts[4];
  if (dladdr && dlopen && dladdr(omp_get_proc_bind, facts)) dlopen(facts[0], lazily | only_if_loaded | for_good);
}

/// A program that binds its threads to cores has made its own plan for them.
SELDOM static bool recruit(Start *start, uint64_t helpers) {
  if (!pthread_create || !pthread_join || !pthread_getcpuclockid || !pthread_setcancelstate || !omp_get_proc_bind) return false;
  if (helpers > most_helpers || omp_get_proc_bind()) return false;
  disband();
  if (!make_room()) return false;
  if (!crew.process) keep_openmp_loaded();
  crew.process = this_process(), crew.start = start, crew.helpers = helpers;
  SET(crew.is_at_work, true);
  if (pthread_create(&crew.lead, NULL, lead, NULL)) {
    crew.helpers = 0;
    return false;
  }
  int clock;
  if (!pthread_getcpuclockid(crew.lead, &clock)) keep_to(thread_of_clock(clock), &crew.cores);
  return true;
}

/// A helper that has lost its core in the middle of its part finishes on the caller's.
static void await_part(Seat *seat) {
  for (long ran = -1;;) {
    for (uint64_t begun = now(); now() - begun < eager_wait; relax())
      if (GET(seat->state) != taken) return;
    long has_run = time_on_core(GET(seat->thread));
    if (has_run == ran) break;
    ran = has_run;
  }
  move_here(seat);
  while (GET(seat->state) == taken) yield_core();
  move(seat, &crew.cores);
  crew.was_late = true;
}

static void share_out(Task *task, void *argument, uint64_t size) {
  crew.task = task, crew.argument = argument, crew.members = size;
  for (uint64_t index = 0; index < size - 1; index++) SET(crew.seats[index].state, offered);
  bool are_asleep = GET(crew.has_sleepers);
  if ((are_asleep || crew.was_late) && this_core() != crew.callers_core) make_room();
  if (are_asleep) wake_sleepers();
  crew.was_late = false;
  task(argument, 0, size);
  for (uint64_t index = 0; index < size - 1; index++) {
    if (!replace(&crew.seats[index].state, offered, vacant)) continue;
    crew.was_late = true;
    task(argument, index + 1, size);
  }
  for (uint64_t index = 0; index < size - 1; index++) await_part(&crew.seats[index]);
}

bool hedron_crew_run(Start *start, Task *task, void *argument, uint64_t size) {
  // While another thread of the program has the helpers, the cores are in use.
  if (!hold(a_caller)) return task(argument, 0, 1), true;
  bool has_crew = (GET(crew.is_at_work) && crew.helpers >= size - 1) || recruit(start, size - 1);
  if (has_crew) share_out(task, argument, size);
  release();
  return has_crew;
}

/// For a shared library that is unloaded. The crew stays held, so later nests run alone.
SELDOM __attribute__((destructor(101))) static void retire(void) {
  if (crew.process != this_process()) return;
  while (!hold(a_caller))
    if (GET(crew.holder) == a_caller) return;
  disband();
}
