// Scratch memory: blocks of pages, kept between calls in a fixed number of slots.
//
// A block is either in a slot or with the one call that uses it, and it changes hands in one atomic step. So there is
// no state in between for a signal handler, another thread or a forked child to find. A call that never ends, because
// of a longjmp or a fork, loses its own block and nothing else.
#include "pages.h"

enum {
  slot_count = 64,
  least_logarithm = 16,
  /// Blocks up to this size are kept without being counted, which takes at most 8 MiB.
  small_block = 128 << 10,
  /// The cap on all larger blocks together.
  most_kept = 32 << 20,
};

/// 0, or a block's address plus the logarithm of its size. Only the block's holder may read the block itself.
typedef uintptr_t Ticket;
enum { logarithm_mask = 63 };

typedef struct {
  size_t bytes;
  /// 0 if the block may not be kept.
  Ticket ticket;
  _Alignas(cache_line) char memory[];
} Block;

struct {
  _Alignas(cache_line) Ticket ticket;
} hedron_scratch_slots[slot_count];

static Block *block_of(Ticket ticket) { return (Block *)(ticket & ~(Ticket)logarithm_mask); }
static size_t bytes_of(Ticket ticket) { return ticket ? (size_t)1 << (ticket & logarithm_mask) : 0; }

static Ticket *slot(size_t index) { return &hedron_scratch_slots[index % slot_count].ticket; }
static Ticket peek(size_t index) { return __atomic_load_n(slot(index), __ATOMIC_SEQ_CST); }
static bool replace(size_t index, Ticket old, Ticket new) {
  return __atomic_compare_exchange_n(slot(index), &old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void discard(size_t index, Ticket ticket) {
  if (replace(index, ticket, 0)) unmap_pages(block_of(ticket), bytes_of(ticket));
}

/// Where this thread starts to search, by a hash of its stack's address: so it tends to get its own block back.
static size_t home_slot(void) { return ((uintptr_t)__builtin_frame_address(0) >> 20) * 0x9e3779b97f4a7c15 >> 58; }

static bool may_be_kept(size_t bytes) {
#ifdef HEDRON_THREAD_SANITIZER
  // To tell it that a block changed hands would order the two threads, and hide the program's own races.
  return false;
#endif
  return bytes <= most_kept;
}

/// If no block is large enough, one that is too small makes way for the new one.
static Block *take_kept(size_t bytes) {
  size_t home = home_slot(), outgrown_index = 0;
  Ticket outgrown = 0;
  for (size_t index = home; index < home + slot_count; index++) {
    Ticket ticket = peek(index);
    if (bytes_of(ticket) >= bytes) {
      if (replace(index, ticket, 0)) return block_of(ticket);
    } else if (!outgrown) {
      outgrown = ticket;
      outgrown_index = index;
    }
  }
  if (outgrown) discard(outgrown_index, outgrown);
  return NULL;
}

/// Every call that adds a large block then does this, so the last to finish sees them all.
static void enforce_cap(size_t newest_index) {
  size_t kept = 0;
  for (size_t index = newest_index; index < newest_index + slot_count; index++) {
    Ticket ticket = peek(index);
    size_t bytes = bytes_of(ticket);
    if (bytes <= small_block) continue;
    if (kept + bytes <= most_kept) kept += bytes;
    else discard(index, ticket);
  }
}

static bool keep(Ticket ticket) {
  size_t home = home_slot();
  for (size_t index = home; index < home + slot_count; index++) {
    if (peek(index) || !replace(index, 0, ticket)) continue;
    if (bytes_of(ticket) > small_block) enforce_cap(index);
    return true;
  }
  return false;
}

/// Memory with any contents, on a cache line. Null if there is none.
void *hedron_scratch_acquire(size_t wanted) {
  size_t bytes = sizeof(Block) + wanted, logarithm = 0;
  if (may_be_kept(bytes)) {
    Block *kept = take_kept(bytes);
    if (kept) return kept->memory;
    for (logarithm = least_logarithm; (size_t)1 << logarithm < bytes;) logarithm++;
    bytes = (size_t)1 << logarithm;
  }
  Block *block = map_pages(bytes);
  if (!block) return NULL;
  block->bytes = bytes;
  block->ticket = logarithm ? (uintptr_t)block + logarithm : 0;
  return block->memory;
}

void hedron_scratch_release(char *memory) {
  Block *block = (Block *)(memory - sizeof(Block));
  if (!block->ticket || !keep(block->ticket)) unmap_pages(block, block->bytes);
}
