/* What the measuring programs share. Plain clang compiles them, and each prints one JSON object. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void *allocate(size_t bytes)
{
    void *block = malloc(bytes ? bytes : 1);
    if (!block) {
        fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
        exit(1);
    }
    return block;
}

/* Uniform in [0, 1). */
static inline double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(int64_t)(*state >> 11) / 0x1p53;
}

static inline void print_samples(const char *name, const double *seconds, int count)
{
    printf("\"%s\": [", name);
    for (int at = 0; at < count; at++)
        printf("%s%.6e", at ? ", " : "", seconds[at]);
    printf("], ");
}

static inline const char *json_boolean(bool value) { return value ? "true" : "false"; }
