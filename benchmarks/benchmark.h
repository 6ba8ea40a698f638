/* What the benchmarks share. Each prints its kernel's time and work on stderr, and a hash of its results on stdout. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline))

/* No optimizer sees this code, so compile times and remarks belong to the kernels. */
#define SUPPORT __attribute__((optnone, noinline, unused)) static

SUPPORT int at_run_time(int size) { return size; }

/* Uniform in [0, 1). */
SUPPORT double next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) / 0x1p53;
}

#define DEFINE_ARRAY(name, T, value)         \
    SUPPORT void *name(size_t count)         \
    {                                        \
        T *cells = malloc(count * sizeof(T)); \
        if (!cells)                          \
            exit(1);                         \
        for (size_t i = 0; i < count; i++)   \
            cells[i] = (T)(value);           \
        return cells;                        \
    }
DEFINE_ARRAY(random_doubles, double, next_random() - 0.5)
DEFINE_ARRAY(random_floats, float, next_random() - 0.5)
DEFINE_ARRAY(random_ints, int, 1 + 100 * next_random())
DEFINE_ARRAY(random_whole_doubles, double, (int)(16 * next_random()) - 8)
DEFINE_ARRAY(random_letters, char, 'a' + 4 * next_random())

/* Symmetric and diagonally dominant, so that it can be factored without pivoting. */
SUPPORT void *dominant_matrix(int n)
{
    double (*a)[n] = random_doubles((size_t)n * n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            a[j][i] = a[i][j];
        a[i][i] += n;
    }
    return a;
}

SUPPORT double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Programs that are timed side by side wait for the same moment. */
SUPPORT double starting_time(void)
{
    const char *moment = getenv("BENCHMARK_START");
    while (moment && now() < atof(moment))
        continue;
    return now();
}

#define TIMED(call)                                      \
    do {                                                 \
        double start = starting_time();                  \
        call;                                            \
        fprintf(stderr, "seconds %.6f\n", now() - start); \
    } while (0)

/* What no order of the kernel's loops can avoid. Sizes count cells of the kernel's type. */
struct work {
    /* The iterations, and the operations of each. A minimum or maximum is one comparison. */
    double points;
    int multiply_adds, multiplies, adds, comparisons, divides;
    /* The cells whose old values are read, and the cells that are written. */
    double read, written;
    /* How often all of them are visited, where each pass needs the whole of the one before. */
    int passes;
};

#define WORK(type, ...) print_work(#type, sizeof(type), (struct work){__VA_ARGS__})

SUPPORT void print_work(const char *type, size_t cell_size, struct work work)
{
    fprintf(stderr,
            "work {\"type\": \"%s\", \"points\": %.0f, \"operations\": {\"multiplyAdds\": %d, \"multiplies\": %d, "
            "\"adds\": %d, \"comparisons\": %d, \"divides\": %d}, \"bytesRead\": %.0f, \"bytesWritten\": %.0f, "
            "\"passes\": %d}\n",
            type, work.points, work.multiply_adds, work.multiplies, work.adds, work.comparisons, work.divides,
            work.read * cell_size, work.written * cell_size, work.passes ? work.passes : 1);
}

/* Eight bytes at a time. The shift brings the high bits down, or two wrong signs would cancel. */
SUPPORT void print_hash(const void *cells, size_t cell_size, size_t count)
{
    uint64_t hash = 14695981039346656037u;
    for (size_t at = 0, bytes = count * cell_size; at < bytes; at += 8) {
        uint64_t word = 0;
        if (bytes - at >= 8)
            memcpy(&word, (const char *)cells + at, 8);
        else
            memcpy(&word, (const char *)cells + at, bytes - at);
        hash = (hash ^ word) * 1099511628211u;
        hash ^= hash >> 32;
    }
    printf("%016llx\n", (unsigned long long)hash);
}
