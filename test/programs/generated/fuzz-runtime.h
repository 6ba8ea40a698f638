/* Gives the arrays of a generated nest their memory and first values, and prints a hash of them after each call. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#if __has_feature(memory_sanitizer)
#include <sanitizer/msan_interface.h>
#endif

/* Code around the nests is left unoptimized: it hides the sizes, and Hedron spends no time on it. */
#define DRIVER __attribute__((optnone, noinline))
/* Loops over all cells would take most of a run if they were not optimized. */
#define SWEEP __attribute__((annotate("hedron.off"), noinline)) static

#include "fuzz-types.h"

enum { MOST_ITEMS = 128 };

/* `f` for floating-point or `i` for integer, and a size in bytes. */
struct type { char kind; int bytes; };

/* Cells between two inaccessible pages. */
static struct buffer { char *mapping, *cells; size_t mapped, bytes; struct type hashed_as; } buffers[MOST_ITEMS];
/* A table of row pointers, and what it held before the call. */
static struct table { char *entries, *copy; size_t bytes; } tables[MOST_ITEMS];
/* Runs of bytes, `pitch` apart, that the nest does not touch. */
static struct gaps { char *first; long bytes, pitch, count; } unused[MOST_ITEMS];
static long values[MOST_ITEMS];
static void *pointers[MOST_ITEMS];
static int buffer_count, table_count, unused_count, pointer_count, call_count, convergence_tests;

DRIVER int has_converged(void) { return ++convergence_tests % 20 == 0; }

SWEEP void fill(char *cells, size_t bytes, struct type type, const char *data, uint64_t state)
{
    const int is_positive = !strcmp(data, "positive"), is_whole = !strcmp(data, "whole");
    const int has_zeros = !strcmp(data, "zeros"), has_huge = !strcmp(data, "huge");
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t i = 0; i < bytes / type.bytes; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        uint64_t bits = state ^ state >> 29;
        double value = (double)(int64_t)bits / 0x1p63;
        if (is_positive) value = 0.625 + 0.375 * value, bits &= ~0x8000000080008000u;
        if (is_whole) value = (double)(int)(bits = 1 + (state >> 61));
        if (has_zeros && state >> 61 == 0) value = 0, bits = 0;
        if (has_huge && state >> 58 == 0) value = type.bytes == 8 ? 1e200 : 1e25;
        if (type.kind == 'f' && type.bytes == 8) ((double *)cells)[i] = value;
        else if (type.kind == 'f') ((float *)cells)[i] = (float)value;
        else if (type.bytes == 8) ((uint64_t *)cells)[i] = bits;
        else if (type.bytes == 4) ((uint32_t *)cells)[i] = (uint32_t)bits;
        else if (type.bytes == 2) ((uint16_t *)cells)[i] = (uint16_t)bits;
        else ((uint8_t *)cells)[i] = (uint8_t)bits;
    }
}

DRIVER static char *new_buffer(size_t bytes, struct type hashed_as, int is_guarded_before)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page, mapped = usable + 2 * page;
    char *mapping = (char *)mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, page, PROT_NONE) != 0
        || mprotect(mapping + page + usable, page, PROT_NONE) != 0) {
        perror("cannot map an array");
        exit(1);
    }
    struct buffer buffer = {mapping, mapping + page + (is_guarded_before ? 0 : usable - bytes), mapped, bytes, hashed_as};
    buffers[buffer_count++] = buffer;
    return buffer.cells;
}

/* Each entry starts with the address of a row. */
DRIVER static void set_rows(char *entries, char *cells, long count, long pitch, long entry_bytes, const char *order)
{
    for (long i = 0; i < count; i++) {
        long other = strcmp(order, "shuffled") ? i : (i * i + count) % (i + 1);
        long row = !strcmp(order, "repeated") && i % 5 == 4 ? i - 3 : i;
        memmove(entries + i * entry_bytes, entries + other * entry_bytes, sizeof cells);
        *(char **)(entries + other * entry_bytes) = cells + row * pitch;
    }
    struct table table = {entries, (char *)malloc(count * entry_bytes + 1), (size_t)(count * entry_bytes)};
    memcpy(table.copy, entries, table.bytes);
    tables[table_count++] = table;
}

/* Carries out one step of a call's description. A place is the number of a buffer and an offset in bytes. */
DRIVER static void prepare(char *step)
{
    struct type first, last;
    char word[16], guard[16];
    long n[7];
    if (!strncmp(step, " values", 7)) {
        step += 7;
        for (int count = 0; *step; count++) values[count] = strtol(step, &step, 10);
    } else if (sscanf(step, " buffer %c%d %c%d %ld %15s %15s %ld", &first.kind, &first.bytes, &last.kind, &last.bytes,
                      n, word, guard, n + 1) == 8) {
        fill(new_buffer(n[0], last, !strcmp(guard, "before")), n[0], first, word, n[1]);
    } else if (sscanf(step, " pointer %ld %ld", n, n + 1) == 2) {
        pointers[pointer_count++] = buffers[n[0]].cells + n[1];
    } else if (sscanf(step, " rows %ld %ld %ld %ld %ld %ld %ld %15s", n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, word) == 8) {
        set_rows(buffers[n[0]].cells + n[1], buffers[n[2]].cells + n[3], n[4], n[5], n[6], word);
    } else if (sscanf(step, " set %ld %ld %ld %ld", n, n + 1, n + 2, n + 3) == 4) {
        if (n[2] == 8) *(long *)(buffers[n[0]].cells + n[1]) = n[3];
        else *(int *)(buffers[n[0]].cells + n[1]) = (int)n[3];
    } else if (sscanf(step, " unused %ld %ld %ld %ld %ld", n, n + 1, n + 2, n + 3, n + 4) == 5) {
        struct gaps gaps = {buffers[n[0]].cells + n[1], n[2], n[3], n[4]};
        unused[unused_count++] = gaps;
    } else {
        fprintf(stderr, "unknown step:%s\n", step);
        exit(1);
    }
}

/* For MemorySanitizer the unused bytes have no value, and for ThreadSanitizer another thread writes them. */
DRIVER static void *spoil_unused(void *nothing)
{
    for (const struct gaps *gaps = unused; gaps < unused + unused_count; gaps++)
        for (long i = 0; i < gaps->count; i++) {
#if __has_feature(memory_sanitizer)
            __msan_poison(gaps->first + i * gaps->pitch, gaps->bytes);
#else
            memset(gaps->first + i * gaps->pitch, 0, gaps->bytes);
#endif
        }
    return nothing;
}

/* Which NaN an operation gives is not defined, so all of them hash alike. */
static inline uint64_t bits_of(const char *cell, struct type type)
{
    uint64_t wide;
    uint32_t narrow;
    uint16_t half;
    if (type.bytes == 8) return memcpy(&wide, cell, 8), type.kind == 'f' && wide << 1 > 0xffeull << 52 ? UINT64_MAX : wide;
    if (type.bytes == 4) return memcpy(&narrow, cell, 4), type.kind == 'f' && narrow << 1 > 0xffu << 24 ? UINT64_MAX : narrow;
    return type.bytes == 2 ? (memcpy(&half, cell, 2), half) : *(const uint8_t *)cell;
}

SWEEP uint64_t hash_of(const struct buffer *buffer)
{
    uint64_t hash = 0;
#if __has_feature(memory_sanitizer)
    __msan_unpoison(buffer->cells, buffer->bytes);
#endif
#pragma clang loop unroll(disable)
    for (size_t at = 0; at < buffer->bytes; at += buffer->hashed_as.bytes) {
        hash = (hash ^ bits_of(buffer->cells + at, buffer->hashed_as)) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return hash;
}

DRIVER static void print_and_release_buffers(void)
{
    /* Addresses differ from run to run, so only what the nest stored over them counts. */
    for (const struct table *table = tables; table < tables + table_count; table++) {
        for (size_t at = 0; at < table->bytes; at += sizeof(void *))
            if (!memcmp(table->entries + at, table->copy + at, sizeof(void *))) memset(table->entries + at, 0, sizeof(void *));
        free(table->copy);
    }
    for (const struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        printf(" %016llx", (unsigned long long)hash_of(buffer));
        munmap(buffer->mapping, buffer->mapped);
    }
    buffer_count = table_count = unused_count = pointer_count = 0;
}

static const struct { int bit; const char *name; } flags[] = {
    {FE_INVALID, "invalid"}, {FE_DIVBYZERO, "division"}, {FE_OVERFLOW, "overflow"},
    {FE_UNDERFLOW, "underflow"}, {FE_INEXACT, "inexact"},
};

/* FUZZ_TRAPS has a digit for each call, whose bits turn on the traps of the first three flags. */
DRIVER static int next_traps(void)
{
    const char *digits = getenv("FUZZ_TRAPS");
    int call = call_count++, traps = 0;
    for (int at = 0; digits && call < (int)strlen(digits) && at < 3; at++)
        if ((digits[call] - '0') >> at & 1) traps |= flags[at].bit;
    return traps;
}

typedef void entry(const long *values, void *const *pointers);

/* Prints one line. Its label is out before the nest starts, so the last line of a crashed run names the call. */
DRIVER static void run_call(entry *enter, char *description)
{
    const char *label = strsep(&description, ";");
    while (description) prepare(strsep(&description, ";"));
    printf("%s:", label);
    fflush(stdout);
    pthread_t writer;
    if (__has_feature(thread_sanitizer)) pthread_create(&writer, NULL, spoil_unused, NULL);
    if (__has_feature(memory_sanitizer)) spoil_unused(NULL);
    int traps = next_traps();
    convergence_tests = errno = 0;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    enter(values, pointers);
    int error = errno, raised = fetestexcept(FE_ALL_EXCEPT);
    fedisableexcept(FE_ALL_EXCEPT);
    if (__has_feature(thread_sanitizer)) pthread_join(writer, NULL);
#ifndef __NO_MATH_ERRNO__
    printf(" errno=%d", error);
#endif
    print_and_release_buffers();
    printf(" raised");
    for (size_t at = 0; at < sizeof flags / sizeof *flags; at++)
        if (raised & flags[at].bit) printf(" %s", flags[at].name);
    printf("\n");
}

/* Bars stand between the calls. A full stop ends them, since Fortran's strings have no end of their own. */
DRIVER void run_calls(entry *enter, const char *calls)
{
    char *copy = strndup(calls, (const char *)rawmemchr(calls, '.') - calls);
    for (char *rest = copy; rest;) run_call(enter, strsep(&rest, "|"));
    free(copy);
}
