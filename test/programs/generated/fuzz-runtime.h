/* Gives the arrays of a generated nest their memory and first values, and prints a hash of them after each call. */
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Code around the nests is left unoptimized: it hides the sizes, and Hedron spends no time on it. */
#define DRIVER __attribute__((optnone, noinline)) static
/* Loops over all cells would take most of a run if they were not optimized. */
#define SWEEP __attribute__((annotate("hedron.off"), noinline)) static

#define DEFINE_MIN_MAX(T)                                   \
    static inline T min_##T(T a, T b) { return a < b ? a : b; } \
    static inline T max_##T(T a, T b) { return a > b ? a : b; }
DEFINE_MIN_MAX(double)
DEFINE_MIN_MAX(float)
DEFINE_MIN_MAX(uint32_t)
DEFINE_MIN_MAX(uint64_t)

#define DEFINE_VIEW(T, COUNTER) struct view_##T##_##COUNTER { T *cells; COUNTER lengths[5]; };
#define DEFINE_ELEMENT(T)                                                                             \
    struct pair_##T { T first, second; };                                                             \
    struct row_##T { T *cells, *end, *limit; };                                                       \
    DEFINE_VIEW(T, int) DEFINE_VIEW(T, long) DEFINE_VIEW(T, unsigned) DEFINE_VIEW(T, size_t)          \
    /* Inlining it leaves an alias scope. */                                                          \
    static inline void store_##T(T *restrict cell, T value) { *cell = value; }
DEFINE_ELEMENT(double)
DEFINE_ELEMENT(float)
DEFINE_ELEMENT(uint8_t)
DEFINE_ELEMENT(int16_t)
DEFINE_ELEMENT(int32_t)
DEFINE_ELEMENT(uint32_t)
DEFINE_ELEMENT(uint64_t)

#define DEFINE_SIZES(COUNTER) struct sizes_##COUNTER { COUNTER n, m, p; };
DEFINE_SIZES(int) DEFINE_SIZES(long) DEFINE_SIZES(unsigned) DEFINE_SIZES(size_t)

__attribute__((const, noinline)) long pivot_long(long at, long size) { return size > 0 ? labs(7 * at + 3) % size : 0; }
static inline int pivot_int(int at, int size) { return (int)pivot_long(at, size); }
static inline int clamp_int(int at, int size) { at = at < size - 1 ? at : size - 1; return at > 0 ? at : 0; }
static inline long clamp_long(long at, long size) { return at <= 0 || size <= 0 ? 0 : at >= size ? size - 1 : at; }

__attribute__((const, noinline)) uint32_t scrambled_uint32_t(uint32_t x) { return x ^ x >> 7; }
__attribute__((const, noinline)) uint64_t scrambled_uint64_t(uint64_t x) { return x ^ x >> 7; }

enum placement { GUARD_AFTER, GUARD_BEFORE, OVERLAPPING };
enum { MOST_BUFFERS = 16, MOST_SKEW = 32 };

/* Cells of one type, between two inaccessible pages. */
static struct buffer {
    char *mapping, *cells;
    size_t mapped, count, cell_size;
    int is_float, is_signed, users;
} buffers[MOST_BUFFERS];
static int buffer_count;
static enum placement placement;
static size_t longest_array;
static uint64_t random_state;
static void **row_tables[MOST_BUFFERS];
static int row_table_count, convergence_tests;

DRIVER int has_converged(void) { return ++convergence_tests % 20 == 0; }

DRIVER void begin_call(enum placement chosen, size_t longest)
{
    placement = chosen;
    longest_array = longest;
    buffer_count = convergence_tests = errno = 0;
    random_state = longest;
}

SWEEP void fill(const struct buffer *buffer)
{
    const struct buffer own = *buffer;
    uint64_t state = random_state;
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < own.count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        uint64_t bits = state ^ state >> 29;
        double value = (double)(int64_t)bits / 0x1p63;
        if (own.is_float && own.cell_size == 8) ((double *)own.cells)[i] = value;
        else if (own.is_float) ((float *)own.cells)[i] = (float)value;
        else if (own.cell_size == 8) ((uint64_t *)own.cells)[i] = bits;
        else if (own.cell_size == 4) ((uint32_t *)own.cells)[i] = (uint32_t)bits;
        else if (own.cell_size == 2) ((uint16_t *)own.cells)[i] = (uint16_t)bits;
        else ((uint8_t *)own.cells)[i] = (uint8_t)bits;
    }
    random_state = state;
}

#define ARRAY(T, count) new_array(sizeof(T), (T)0.5 != 0, (T)-1 < 1, count)

/* Only arrays of one type overlap, since C lets the compiler assume that others do not. In a struct, the sign counts. */
DRIVER void *new_array(size_t cell_size, int is_float, int is_signed, size_t count)
{
    if (placement == OVERLAPPING) {
        for (struct buffer *shared = buffers; shared < buffers + buffer_count; shared++)
            if (shared->cell_size == cell_size && shared->is_float == is_float && shared->is_signed == is_signed)
                return shared->cells + (++shared->users * (1 + longest_array % 5) % MOST_SKEW) * cell_size;
        count = longest_array + MOST_SKEW;
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = count * cell_size;
    size_t usable = (bytes + page - 1) / page * page, mapped = usable + 2 * page;
    char *mapping = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, page, PROT_NONE) != 0
        || mprotect(mapping + page + usable, page, PROT_NONE) != 0) {
        perror("cannot map an array");
        exit(1);
    }
    char *cells = mapping + page + (placement == GUARD_BEFORE ? 0 : usable - bytes);
    buffers[buffer_count] = (struct buffer){mapping, cells, mapped, count, cell_size, is_float, is_signed, 0};
    fill(&buffers[buffer_count++]);
    return cells;
}

/* Each entry has `width` pointers, the first to its row. In some calls the rows lie in no order. */
DRIVER void *new_rows(char *cells, size_t count, long row_bytes, size_t width)
{
    void **table = row_tables[row_table_count++] = calloc(count * width, sizeof *table);
    for (size_t i = 0; i < count; i++) {
        size_t other = placement == GUARD_BEFORE ? (i * i + longest_array) % (i + 1) : i;
        table[i * width] = table[other * width];
        table[other * width] = cells + i * row_bytes;
    }
    return table;
}

/* Which NaN an operation gives is not defined, so all of them hash alike. */
static inline uint64_t bits_of(const struct buffer *buffer, size_t i)
{
    const char *cell = buffer->cells + i * buffer->cell_size;
    if (buffer->is_float && (buffer->cell_size == 8 ? isnan(*(double *)cell) : isnan(*(float *)cell)))
        return UINT64_MAX;
    uint64_t wide;
    uint32_t narrow;
    if (buffer->cell_size == 8) return memcpy(&wide, cell, 8), wide;
    if (buffer->cell_size == 4) return memcpy(&narrow, cell, 4), narrow;
    return buffer->cell_size == 2 ? *(uint16_t *)cell : *(uint8_t *)cell;
}

SWEEP uint64_t hash_of(const struct buffer *buffer)
{
    uint64_t hash = 0;
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < buffer->count; i++) {
        hash = (hash ^ bits_of(buffer, i)) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return hash;
}

DRIVER void end_call(const char *label)
{
    printf("%s: errno=%d", label, errno);
    for (const struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        printf(" %016llx", (unsigned long long)hash_of(buffer));
        munmap(buffer->mapping, buffer->mapped);
    }
    while (row_table_count > 0)
        free(row_tables[--row_table_count]);
    printf("\n");
}
