// Whether this process may start a team. A forked child has none of its parent's threads, but libgomp would wait for
// them for ever. Anything in the parent may have started them, even before this code was loaded. So teams are for a
// process that `exec` made, and for its descendants by forks that happened while there was only one thread.
#include "linux.h"

#ifdef _WIN32
bool hedron_fork_allows_threads(void) { return true; }
#else

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

struct {
  /// The one process that may start teams. A number tells even a child that no handler of `fork` ran in.
  long process;
  bool is_watching, passes_to_child;
} hedron_fork_right;

typedef struct {
  bool is_forked;
  /// 0 if unknown.
  unsigned threads;
} Status;

#ifdef HAS_SYSTEM_CALLS
/// The text is `number (name) state …`, and the name may hold anything. See proc_pid_stat(5).
static unsigned field_of(const char *text, long length, int wanted) {
  long at = length;
  while (at > 0 && text[at - 1] != ')') at--;
  unsigned value = 0;
  for (int field = 2; at < length; at++) {
    if (text[at] == ' ') field++;
    else if (field == wanted) value = 10 * value + (text[at] - '0');
  }
  return value;
}

static Status status(void) {
  enum { current_folder = -100, close_on_exec = 0x80000, flags_field = 9, threads_field = 20, forked_without_exec = 0x40 };
  char text[512];
  long file = system_call(sys_openat, current_folder, (long)"/proc/self/stat", close_on_exec, 0, 0, 0), length = 0;
  if (file >= 0) {
    length = system_call(sys_read, file, (long)text, sizeof text, 0, 0, 0);
    system_call(sys_close, file, 0, 0, 0, 0, 0);
  }
  return (Status){field_of(text, length, flags_field) & forked_without_exec, field_of(text, length, threads_field)};
}
#else
int getpid(void);
static long this_process(void) { return getpid(); }
static Status status(void) { return (Status){false, 0}; }
#endif

bool hedron_fork_allows_threads(void) { return hedron_fork_right.process == this_process(); }

static void before_fork(void) {
  hedron_fork_right.passes_to_child = hedron_fork_allows_threads() && status().threads == 1;
}

static void in_child(void) { hedron_fork_right.process = hedron_fork_right.passes_to_child ? this_process() : 0; }

/// Each object that has threaded nests calls this, before the program's own constructors.
__attribute__((constructor(101))) static void watch_forks(void) {
  if (hedron_fork_right.is_watching) return;
  hedron_fork_right.is_watching = true;
  if (status().is_forked) return;
  hedron_fork_right.process = this_process();
  pthread_atfork(before_fork, NULL, in_child);
}
#endif
