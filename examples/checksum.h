/* What the examples share: input without a pattern, and an output that depends on every bit of the result. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Hides a size from the compiler, as if it had been read from a file. */
static int at_run_time(int size)
{
    volatile int hidden = size;
    return hidden;
}

static void *random_matrix(int rows, int columns)
{
    static uint64_t state = 1;
    double *cells = malloc(sizeof(double) * rows * columns);
    if (!cells)
        exit(1);
    for (long i = 0; i < (long)rows * columns; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        cells[i] = (double)(state >> 11) / 0x1p53;
    }
    return cells;
}

static void print_checksum(const void *matrix, int rows, int columns)
{
    uint64_t sum = 0, bits;
    for (long i = 0; i < (long)rows * columns; i++) {
        memcpy(&bits, (const double *)matrix + i, sizeof bits);
        sum = ((sum << 5 | sum >> 59) ^ bits) * 0x9e3779b97f4a7c15u;
    }
    printf("checksum %016llx\n", (unsigned long long)sum);
}
