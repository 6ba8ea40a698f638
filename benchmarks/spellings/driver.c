/* PROGRAM NAME N M P REPEATS runs one spelling, and prints a hash of its result and its least CPU time in seconds. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "problem.h"

static double started, least = INFINITY;
static double **tables[3];
static int table_count;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void start_clock(void) { started = now(); }
void stop_clock(void) { least = fmin(least, now() - started); }

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        perror("cannot allocate a matrix");
        exit(1);
    }
    return memory;
}

double **rows_of(double *cells, int rows, int columns)
{
    double **table = tables[table_count++] = allocate(rows * sizeof *table);
    for (int i = 0; i < rows; i++)
        table[i] = cells + (size_t)i * columns;
    return table;
}

static void fill(double *cells, size_t count, uint64_t state)
{
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        cells[i] = (double)(state >> 11) / 0x1p53 - 0.5;
    }
}

int main(int argc, char **argv)
{
    char symbol[100];
    snprintf(symbol, sizeof symbol, "run_%s", argc == 6 ? argv[1] : "");
    void (*run)(int, int, int, double *, double *, double *) = dlsym(RTLD_DEFAULT, symbol);
    if (!run) {
        fprintf(stderr, "usage: %s NAME N M P REPEATS, where a function run_NAME exists\n", argv[0]);
        return 2;
    }
    int n = atoi(argv[2]), m = atoi(argv[3]), p = atoi(argv[4]);
    size_t a_count = (size_t)n * p, b_count = (size_t)p * m, c_count = (size_t)n * m;
    double *a = allocate(a_count * sizeof *a), *b = allocate(b_count * sizeof *b), *c = allocate(c_count * sizeof *c);
    fill(a, a_count, 1);
    fill(b, b_count, 2);
    for (size_t i = 0; i < a_count; i += p + 1) /* A heavy diagonal keeps a solution finite. */
        a[i] += n;
    for (int repeats = atoi(argv[5]); repeats > 0; repeats--) {
        fill(c, c_count, 3);
        run(n, m, p, a, b, c);
        while (table_count > 0)
            free(tables[--table_count]);
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < c_count; i++) {
        uint64_t bits;
        memcpy(&bits, &c[i], sizeof bits);
        hash = (hash ^ bits) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    printf("%016llx %.9f\n", (unsigned long long)hash, least);
}
