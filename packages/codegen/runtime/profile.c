// What a program tells `hedron profile`, through a file that all its processes map. Each thread notes the site that it
// is in, and the command samples those notes from outside. So the program gets no signal, and may end in any way.
// `cli/src/profile/board.ts` has the same layout.
#include "linux.h"
#include "relaxed.h"

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

enum { most_sites = 1 << 15, most_threads = 1 << 16, most_values = 15 };
/// Up to this many calls are all counted. Then one in `stride`, at random, counts for that many.
enum { exact_calls = 1 << 16, stride = 256 };
/// Beside the number of a site: the caller is to note its values.
static const uint64_t wants_values = 1ull << 32;

typedef struct {
  uint64_t calls;
  /// Of the latest call that was counted.
  int64_t values[most_values];
} Record;

typedef struct {
  _Alignas(cache_line) uint32_t thread;
  /// One more than the index of the record; 0 outside all loops.
  uint32_t site;
} Note;

typedef struct {
  uint64_t arrivals;
  /// The threads as they have arrived, in a ring.
  uint32_t threads[most_threads];
  uint64_t keys[most_sites];
  _Alignas(cache_line) Record records[most_sites];
  Note notes[most_threads];
} Board;

/// `guard/probes.ts` makes one for each place in the code. Places with one key share a record.
typedef struct {
  uint64_t key;
  const char *path;
  Record *record;
  uint64_t number;
} Site;

struct {
  Board *board;
  /// These serve if there is no file, as when a build runs a program that it has just made.
  Record spare_record;
  Note spare_note;
} hedron_profile_state;

_Thread_local struct {
  Note *note;
  int32_t countdown;
  uint32_t noise;
} hedron_profile_thread;

#define state hedron_profile_state
#define self hedron_profile_thread

static void in_child(void) { self.note = NULL; }

SELDOM static Board *board_at(const char *path) {
  enum { current_folder = -100, read_write_close_on_exec = 0x80002, readable_and_writable = 3, shared = 1 };
  if (GET(state.board)) return GET(state.board);
  long file = system_call(sys_openat, current_folder, (long)path, read_write_close_on_exec, 0, 0, 0);
  if (file < 0) return NULL;
  long address = system_call(sys_mmap, 0, sizeof(Board), readable_and_writable, shared, file, 0);
  system_call(sys_close, file, 0, 0, 0, 0, 0);
  if (address < 0 && address > -4096) return NULL;
  pthread_atfork(NULL, NULL, in_child);
  SET(state.board, (Board *)address);
  return (Board *)address;
}

/// The libraries of a process each find the same note for a thread.
SELDOM static Note *note_on(Board *board) {
  if (!board) return &state.spare_note;
  uint32_t thread = system_call(sys_gettid, 0, 0, 0, 0, 0, 0);
  Note *note = &board->notes[thread % most_threads];
  if (note->thread == thread) return note;
  note->thread = thread, note->site = 0;
  SET(board->threads[__atomic_fetch_add(&board->arrivals, 1, __ATOMIC_RELAXED) % most_threads], thread);
  return note;
}

SELDOM static void attach(Site *site) {
  Board *board = board_at(site->path);
  if (!self.note) self.note = note_on(board);
  if (GET(site->record)) return;
  Record *record = &state.spare_record;
  for (uint64_t step = 0; board && step < most_sites; step++) {
    uint64_t index = (site->key + step) % most_sites, held = 0;
    __atomic_compare_exchange_n(&board->keys[index], &held, site->key, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (held != 0 && held != site->key) continue;
    record = &board->records[index];
    SET(site->number, index + 1);
    break;
  }
  __atomic_store_n(&site->record, record, __ATOMIC_RELEASE);
}

/// Gives the site that the thread was in, for `hedron_profile_leave`.
static inline uint64_t join(Site *site) {
  if (__builtin_expect(!self.note || !__atomic_load_n(&site->record, __ATOMIC_ACQUIRE), 0)) attach(site);
  uint32_t before = GET(self.note->site);
  SET(self.note->site, GET(site->number));
  return before;
}

/// For a helper, whose part is no call of its own.
uint64_t hedron_profile_join(Site *site) { return join(site); }

uint64_t hedron_profile_enter(Site *site) {
  uint64_t before = join(site);
  bool is_frequent = GET(GET(site->record)->calls) >= exact_calls;
  return is_frequent && --self.countdown > 0 ? before : before | wants_values;
}

/// Counts the call.
void hedron_profile_note(Site *site, const int64_t *values, uint64_t count) {
  Record *record = GET(site->record);
  bool is_frequent = GET(record->calls) >= exact_calls;
  __atomic_fetch_add(&record->calls, is_frequent ? stride : 1, __ATOMIC_RELAXED);
  for (uint64_t at = 0; at < count && at < most_values; at++) SET(record->values[at], values[at]);
  if (!is_frequent) return;
  self.noise = self.noise * 1664525 + 1013904223;
  self.countdown = 1 + (self.noise >> 16) % (2 * stride - 1);
}

void hedron_profile_leave(uint64_t before) {
  if (self.note) SET(self.note->site, (uint32_t)before);
}
