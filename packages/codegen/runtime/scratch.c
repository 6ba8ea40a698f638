// Scratch memory: blocks of pages, kept between calls.
//
// A call claims a desk, where a block usually waits from the last call. Other blocks wait in slots. A desk or a
// slot's block changes hands in one atomic step, so there is no state in between for a signal handler, another thread
// or a forked child to find. A call that a longjmp ends leaves its block on the desk, where a later call finds it.
#include "pages.h"

enum {
  slot_count = 64,
  least_logarithm = 16,
  /// A block stays on its desk only while all blocks together are within this, which so caps those on desks.
  most_on_desks = 8 << 20,
  /// The cap on all blocks in slots together.
  most_kept = 32 << 20,
};

/// 0, or a block's address plus the logarithm of its size. Only the block's holder may read the block itself.
typedef uintptr_t Ticket;
enum { logarithm_mask = 63 };

typedef struct {
  /// 0, or the address of the frame of the call that has the desk. Only that call touches `block`.
  _Alignas(cache_line) uintptr_t owner;
  struct Block *block;
} Desk;

typedef struct Block {
  size_t bytes;
  /// 0 if the block may not be kept.
  Ticket ticket;
  /// Null if the call found none free.
  Desk *desk;
  _Alignas(cache_line) char memory[];
} Block;

struct {
  _Alignas(cache_line) Ticket ticket;
} hedron_scratch_slots[slot_count];
Desk hedron_scratch_desks[slot_count];
/// Of all blocks with tickets, in use or not. An interrupted call can only leave it too high, which is safe.
size_t hedron_scratch_total;

static size_t total(void) { return __atomic_load_n(&hedron_scratch_total, __ATOMIC_SEQ_CST); }

static Block *block_of(Ticket ticket) { return (Block *)(ticket & ~(Ticket)logarithm_mask); }
static size_t bytes_of(Ticket ticket) { return ticket ? (size_t)1 << (ticket & logarithm_mask) : 0; }

static Ticket *slot(size_t index) { return &hedron_scratch_slots[index % slot_count].ticket; }
static Ticket peek(size_t index) { return __atomic_load_n(slot(index), __ATOMIC_SEQ_CST); }
static bool replace(size_t index, Ticket old, Ticket new) {
  return __atomic_compare_exchange_n(slot(index), &old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void unmap(Block *block) {
  size_t counted = bytes_of(block->ticket);
  unmap_pages(block, block->bytes);
  __atomic_fetch_sub(&hedron_scratch_total, counted, __ATOMIC_SEQ_CST);
}

static void discard(size_t index, Ticket ticket) {
  if (replace(index, ticket, 0)) unmap(block_of(ticket));
}

static size_t hash(uintptr_t number) { return number * 0x9e3779b97f4a7c15 >> 58; }

/// Where this thread starts to search, by the address of its stack: so it tends to get its own block back.
static size_t home_slot(void) { return hash((uintptr_t)__builtin_frame_address(0) >> 20); }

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

/// Every call that adds a block then does this, so the last to finish sees them all.
static void enforce_cap(size_t newest_index) {
  size_t kept = 0;
  for (size_t index = newest_index; index < newest_index + slot_count; index++) {
    Ticket ticket = peek(index);
    size_t bytes = bytes_of(ticket);
    if (kept + bytes <= most_kept) kept += bytes;
    else discard(index, ticket);
  }
}

static bool keep(Ticket ticket) {
  size_t home = home_slot();
  for (size_t index = home; index < home + slot_count; index++) {
    if (peek(index) || !replace(index, 0, ticket)) continue;
    if (total() > most_kept) enforce_cap(index);
    return true;
  }
  return false;
}

SELDOM static Block *take(size_t bytes) {
  size_t logarithm = 0;
  if (may_be_kept(bytes)) {
    Block *kept = take_kept(bytes);
    if (kept) return kept;
    for (logarithm = least_logarithm; (size_t)1 << logarithm < bytes;) logarithm++;
    bytes = (size_t)1 << logarithm;
  }
  Block *block = map_pages(bytes);
  if (!block) return NULL;
  block->bytes = bytes;
  block->ticket = logarithm ? (uintptr_t)block + logarithm : 0;
  __atomic_fetch_add(&hedron_scratch_total, bytes_of(block->ticket), __ATOMIC_SEQ_CST);
  return block;
}

SELDOM static void give_back(Block *block) {
  if (!block->ticket || !keep(block->ticket)) unmap(block);
}

/// Two live frames never have one address, so if this one owns the desk already, an earlier call was abandoned.
static Desk *claim(size_t index, uintptr_t frame) {
  Desk *desk = &hedron_scratch_desks[index];
  uintptr_t owner = 0;
  __atomic_compare_exchange_n(&desk->owner, &owner, frame, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
  return owner == 0 || owner == frame ? desk : NULL;
}

static void leave(Desk *desk) { __atomic_store_n(&desk->owner, 0, __ATOMIC_RELEASE); }

/// No signal may find the block both on the desk and given back.
static void clear(Desk *desk) {
  Block *block = __atomic_exchange_n(&desk->block, NULL, __ATOMIC_ACQ_REL);
  if (block) give_back(block);
}

/// Memory with any contents, on a cache line. Null if there is none. The blocks that one function holds at a time
/// have different numbers, below the 8 bytes that any frame takes.
__attribute__((noinline)) void *hedron_scratch_acquire(size_t wanted, size_t number) {
  size_t bytes = sizeof(Block) + wanted;
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0) + number;
  Desk *desk = claim(home_slot(), frame);
  if (!desk) desk = claim(hash(frame), frame);
  if (desk && desk->block && desk->block->ticket && desk->block->bytes >= bytes) return desk->block->memory;
  if (desk) clear(desk);
  Block *block = take(bytes);
  if (!block) {
    if (desk) leave(desk);
    return NULL;
  }
  block->desk = desk;
  if (desk) __atomic_store_n(&desk->block, block, __ATOMIC_RELEASE);
  return block->memory;
}

void hedron_scratch_release(char *memory) {
  if (!memory) return;
  Block *block = (Block *)(memory - sizeof(Block));
  Desk *desk = block->desk;
  if (!desk) return give_back(block);
  if (!block->ticket || total() > most_on_desks) clear(desk);
  leave(desk);
}

/// For a shared library that is unloaded. It runs after the library's own destructors.
SELDOM __attribute__((destructor(101))) static void discard_all(void) {
  for (size_t index = 0; index < slot_count; index++) {
    Desk *desk = claim(index, (uintptr_t)__builtin_frame_address(0));
    if (!desk) continue;
    clear(desk);
    leave(desk);
  }
  for (size_t index = 0; index < slot_count; index++) {
    Ticket ticket = peek(index);
    if (ticket) discard(index, ticket);
  }
}
