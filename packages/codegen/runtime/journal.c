// For -hedron-verify: the bytes that the original loops write, each with a saved value and a mark. They lie in a hash
// table of chunks, one for each aligned KiB of the program's memory that has such a byte. No other byte is read or
// written, since it may belong to another thread. The mark of a byte that was not written is 0.
#include "errno.h"
#include "linux.h"
#include "report.h"

#ifdef HAS_SYSTEM_CALLS
#include "pages.h"
#else
void *calloc(size_t, size_t), free(void *);
static void *map_pages(size_t bytes) { return calloc(bytes, 1); }
static void unmap_pages(void *pages, size_t bytes) { free(pages); }
#endif

int pthread_mutex_lock(void *), pthread_mutex_unlock(void *);

enum {
  chunk_bytes = 1024,
  chunks_in_batch = 256,
  /// A prime, so that rows at any stride spread out.
  bucket_count = 65521,
};

typedef struct Chunk {
  struct Chunk *next_in_order, *next_in_bucket;
  uint8_t *start;
  uint8_t saved[chunk_bytes];
  uint16_t marks[chunk_bytes];
} Chunk;

/// Each kernel has one, of zeros at first. `verify/journal.ts` reserves its room.
typedef struct {
  /// Room for a `pthread_mutex_t`.
  uint64_t turn[8];
  Chunk **buckets;
  /// The chunks are linked in the order of their first writes.
  Chunk *first, *last;
  size_t chunk_count;
  /// Where the search for differences goes on.
  Chunk *next_chunk;
  size_t next_index;
} Journal;
_Static_assert(sizeof(Journal) <= 128, "the room that a kernel reserves");

static void *zeros(size_t bytes) {
  int error = errno;
  void *memory = map_pages(bytes);
  errno = error;
  if (memory) return memory;
  hedron_report_print("hedron: -hedron-verify has run out of memory; run the program on less data\n");
  hedron_report_abort();
}

static size_t index_of(const uint8_t *address) { return (uintptr_t)address % chunk_bytes; }

static Chunk **bucket_of(const Journal *journal, const uint8_t *address) {
  return &journal->buckets[(uintptr_t)address / chunk_bytes % bucket_count];
}

/// A chunk may hold bytes of several objects, so its start is derived from none of them.
static uint8_t *start_of(const uint8_t *address) { return (uint8_t *)((uintptr_t)address - index_of(address)); }

static Chunk *find(const Journal *journal, const uint8_t *address) {
  Chunk *chunk = *bucket_of(journal, address);
  while (chunk && chunk->start != start_of(address)) chunk = chunk->next_in_bucket;
  return chunk;
}

static Chunk *find_or_add(Journal *journal, const uint8_t *address) {
  Chunk *chunk = find(journal, address);
  if (chunk) return chunk;
  chunk = journal->chunk_count++ % chunks_in_batch ? journal->last + 1 : zeros(chunks_in_batch * sizeof(Chunk));
  chunk->start = start_of(address);
  chunk->next_in_bucket = *bucket_of(journal, address);
  *bucket_of(journal, address) = chunk;
  *(journal->last ? &journal->last->next_in_order : &journal->first) = chunk;
  return journal->last = chunk;
}

/// Waits for this thread's turn. Gives the address of its errno, which is compared too.
int *hedron_journal_open(Journal *journal) {
  pthread_mutex_lock(journal->turn);
  if (!journal->buckets) journal->buckets = zeros(bucket_count * sizeof(Chunk *));
  return &errno;
}

/// Before a store: saves the bytes that no earlier one has written. A mark is `first_mark` plus the byte's place in its cell.
void hedron_journal_record(Journal *journal, const uint8_t *start, size_t length, size_t first_mark, size_t cell_bytes) {
  Chunk *chunk = NULL;
  size_t place = 0;
  for (const uint8_t *address = start; address < start + length; address++) {
    size_t index = index_of(address);
    if (!chunk || index == 0) chunk = find_or_add(journal, address);
    if (!chunk->marks[index]) chunk->saved[index] = *address;
    chunk->marks[index] = first_mark + place;
    if (++place == cell_bytes) place = 0;
  }
}

/// Any number of threads may ask at once.
uint64_t hedron_journal_mark(const Journal *journal, const uint8_t *address) {
  const Chunk *chunk = find(journal, address);
  return chunk ? chunk->marks[index_of(address)] : 0;
}

/// The journal must have the bytes.
void hedron_journal_read(const Journal *journal, uint8_t *copy, const uint8_t *start, size_t length) {
  for (size_t at = 0; at < length; at++) copy[at] = find(journal, start + at)->saved[index_of(start + at)];
}

/// Undoes the stores, and saves their results in place of the old values.
void hedron_journal_exchange(Journal *journal) {
  for (Chunk *chunk = journal->first; chunk; chunk = chunk->next_in_order)
    for (size_t index = 0; index < chunk_bytes; index++) {
      if (!chunk->marks[index]) continue;
      uint8_t result = chunk->start[index];
      chunk->start[index] = chunk->saved[index];
      chunk->saved[index] = result;
    }
  journal->next_chunk = journal->first;
  journal->next_index = 0;
}

/// After the exchange, each call gives another byte that differs from its saved value, and at last null.
uint8_t *hedron_journal_next_difference(Journal *journal) {
  size_t index = journal->next_index;
  for (Chunk *chunk = journal->next_chunk; chunk; chunk = chunk->next_in_order, index = 0)
    for (; index < chunk_bytes; index++) {
      if (!chunk->marks[index] || chunk->saved[index] == chunk->start[index]) continue;
      journal->next_chunk = chunk;
      journal->next_index = index + 1;
      return chunk->start + index;
    }
  return NULL;
}

/// Empties the journal, and ends the turn.
void hedron_journal_close(Journal *journal) {
  int error = errno;
  for (Chunk *batch = journal->first, *chunk = batch; batch; batch = chunk) {
    for (size_t used = 0; chunk && used < chunks_in_batch; used++, chunk = chunk->next_in_order)
      *bucket_of(journal, chunk->start) = NULL;
    unmap_pages(batch, chunks_in_batch * sizeof(Chunk));
  }
  journal->first = journal->last = NULL;
  journal->chunk_count = 0;
  errno = error;
  pthread_mutex_unlock(journal->turn);
}
