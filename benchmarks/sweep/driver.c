/*
 * driver NEST SECONDS N M K ARRAY... -- LIBRARY...: checks one nest at one size, and times its builds in turns.
 * An array is KIND:TYPE:ROWS:COLUMNS, in the words of nest.h. Each library holds one build, and the first is the plain
 * one. A library whose name follows a minus sign is only checked: the counters of a trace cost as much as a small call.
 */
#include "../harness/driver.h"
#include <dlfcn.h>

enum { most_arrays = 6, most_builds = 8, most_rounds = 200 };

typedef void nest(int n, int m, int k, void *, void *, void *, void *, void *, void *);

typedef struct {
    char kind[16], type[16];
    long rows, columns;
    size_t cell_bytes;
    char *cells;
} Array;

static int sizes[3], array_count;
static Array arrays[most_arrays];
static void *arguments[most_arrays];

static bool is(const char *text, const char *word) { return strstr(text, word) != NULL; }

/* Of a real or an integer. A complex cell is two. */
static size_t part_bytes(const char *type)
{
    if (is(type, "long"))
        return sizeof(long double);
    return is(type, "double") || is(type, "64") ? 8 : is(type, "16") ? 2 : is(type, "int8") ? 1 : 4;
}

static void fill(int index)
{
    const Array *array = &arrays[index];
    size_t bytes = part_bytes(array->type), parts = array->rows * array->columns * (array->cell_bytes / bytes);
    bool is_integer = is(array->type, "int"), is_sparse = is(array->kind, "SPARSE"), is_dominant = is(array->kind, "DOM");
    uint64_t seed = index + 1;
    if (bytes == sizeof(long double))
        memset(array->cells, 0, parts * bytes);
    for (size_t at = 0; at < parts; at++) {
        double value = is_integer ? 100 * next_random(&seed) : next_random(&seed) - 0.5;
        if (is_sparse && next_random(&seed) > 0.02)
            value = 0;
        if (is_dominant) {
            uint64_t row = at / array->columns, column = at % array->columns, pair = (row + 1) * (column + 1) * 7919;
            value = row == column ? (double)array->rows : next_random(&pair) - 0.5;
        }
        if (is_integer)
            memcpy(array->cells + at * bytes, &(uint64_t){(uint64_t)value}, bytes);
        else if (bytes == 4)
            ((float *)array->cells)[at] = (float)value;
        else if (bytes == 8)
            ((double *)array->cells)[at] = value;
        else
            ((long double *)array->cells)[at] = value;
    }
}

static char **table_of(const Array *array, uint64_t seed)
{
    char **rows = allocate(array->rows * sizeof *rows);
    for (long row = 0; row < array->rows; row++) {
        long other = is(array->kind, "SHUFFLED") ? (long)(next_random(&seed) * (double)(row + 1)) : row;
        if (other != row)
            rows[row] = rows[other];
        rows[other] = array->cells + row * array->columns * array->cell_bytes;
    }
    return rows;
}

static void add_array(const char *description)
{
    Array *array = &arrays[array_count];
    if (array_count == most_arrays ||
        sscanf(description, "%15[^:]:%15[^:]:%ld:%ld", array->kind, array->type, &array->rows, &array->columns) != 4)
        exit(2);
    array->cell_bytes = part_bytes(array->type) * (is(array->type, "complex") ? 2 : 1);
    array->cells = allocate(array->rows * array->columns * array->cell_bytes);
    fill(array_count);
    arguments[array_count] = is(array->kind, "_") ? (void *)table_of(array, array_count + 1) : array->cells;
    array_count++;
}

/* All builds are called from this one loop, so that its place in memory favours none. */
__attribute__((noinline)) static double seconds_a_call(nest *build, long calls)
{
    void **a = arguments;
    double start = now();
    for (long call = 0; call < calls; call++)
        build(sizes[0], sizes[1], sizes[2], a[0], a[1], a[2], a[3], a[4], a[5]);
    return (now() - start) / (double)calls;
}

/* One call on fresh outputs. The hash is one-to-one in each word, so no single wrong cell escapes it. */
static uint64_t hash_of_call(nest *build, double *seconds)
{
    for (int index = 0; index < array_count; index++)
        if (is(arrays[index].kind, "OUT"))
            fill(index);
    *seconds = seconds_a_call(build, 1);
    uint64_t hash = 0;
    for (const Array *array = arrays; array < arrays + array_count; array++) {
        size_t bytes = is(array->kind, "OUT") ? array->rows * array->columns * array->cell_bytes : 0, at = 0;
        for (uint64_t word; at + sizeof word <= bytes; at += sizeof word) {
            memcpy(&word, array->cells + at, sizeof word);
            hash = (hash + word) * 1099511628211u;
        }
        for (; at < bytes; at++)
            hash = (hash + (uint8_t)array->cells[at]) * 1099511628211u;
    }
    return hash;
}

/* Enough calls that reading the clock does not count. An interrupt can lengthen one batch, so two must be long. */
static long calls_in_batch(nest *build, double first_seconds)
{
    long calls = 1;
    while (first_seconds < 1e-3 &&
           (seconds_a_call(build, calls) * (double)calls < 1e-4 || seconds_a_call(build, calls) * (double)calls < 1e-4))
        calls *= 2;
    return calls;
}

static nest *load(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW), *symbol = handle ? dlsym(handle, name) : NULL;
    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return (nest *)symbol;
}

int main(int argc, char **argv)
{
    if (argc < 8)
        return 2;
    double duration = atof(argv[2]);
    for (int at = 0; at < 3; at++)
        sizes[at] = atoi(argv[3 + at]);
    int next = 6;
    for (; next < argc && strcmp(argv[next], "--") != 0; next++)
        add_array(argv[next]);

    static double seconds[most_builds][most_rounds];
    nest *builds[most_builds];
    int count = 0;
    uint64_t plain_hash = 0;
    bool matches = true;
    for (next++; next < argc && count < most_builds; next++) {
        bool is_timed = argv[next][0] != '-';
        builds[count] = load(argv[next] + !is_timed, argv[1]);
        uint64_t hash = hash_of_call(builds[count], seconds[count]);
        if (count == 0)
            plain_hash = hash;
        matches &= hash == plain_hash;
        count += is_timed;
    }

    /* A long call is a batch by itself, and the checked ones count as its first round. */
    double longest = 0;
    long calls[most_builds];
    for (int build = 0; build < count; build++) {
        longest = seconds[build][0] > longest ? seconds[build][0] : longest;
        calls[build] = calls_in_batch(builds[build], seconds[build][0]);
    }
    int rounds = longest > 5e-3, least_rounds = longest > 0.02 ? 2 : longest > 5e-3 ? 3 : 5;
    for (double end = now() + duration; rounds < most_rounds && (rounds < least_rounds || now() < end); rounds++)
        /* Wide vectors slow the clock for a while, so no build always follows the same one. */
        for (int turn = 0; turn < count; turn++) {
            int build = rounds % 2 ? count - 1 - turn : turn;
            seconds[build][rounds] = seconds_a_call(builds[build], calls[build]);
        }
    printf("{\"seconds\": [");
    for (int build = 0; build < count; build++)
        for (int round = 0; round < rounds; round++)
            printf("%s%.6e%s", round ? ", " : build ? ", [" : "[", seconds[build][round], round + 1 < rounds ? "" : "]");
    printf("], \"matches\": %s}\n", json_boolean(matches));
}
