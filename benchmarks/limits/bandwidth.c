/* bandwidth BYTES: how many bytes a core reads in a second, and how many it writes, in a working set of that size. */
#include "probe.h"

typedef int vector __attribute__((vector_size(vector_bytes)));

/* A core's prefetchers may need several streams to reach its limit. */
enum { most_streams = 8 };

static vector *block;
static size_t length, sweeps;

#define SWEEPING_PROBE(name, streams, part, visit)                   \
    PROBE void name(void)                                            \
    {                                                                \
        vector *cells = block, x;                                    \
        size_t each = (part) / (streams);                            \
        for (size_t sweep = 0; sweep < sweeps; sweep++)              \
            _Pragma("unroll 4") for (size_t i = 0; i < each; i++)    \
                _Pragma("unroll") for (int s = 0; s < (streams); s++) { \
                    size_t at = s * each + i;                        \
                    x = ((volatile vector *)cells)[at];              \
                    OPAQUE(x);                                       \
                    visit;                                           \
                }                                                    \
    }
SWEEPING_PROBE(read_one_stream, 1, length, )
SWEEPING_PROBE(read_streams, most_streams, length, )
SWEEPING_PROBE(copy_half, 1, length / 2, cells[each + at] = x)
SWEEPING_PROBE(rewrite_one_stream, 1, length, cells[at] = x)
SWEEPING_PROBE(rewrite_streams, most_streams / 2, length, cells[at] = x)

static double rate(void (*probe)(void), double share)
{
    return share * (double)(sweeps * length * sizeof(vector)) / best_seconds(probe, 0.015);
}

static double larger(double a, double b) { return a > b ? a : b; }

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    /* An odd length keeps the streams in different cache sets. */
    length = ((size_t)atol(argv[1]) / sizeof(vector) / most_streams | 1) * most_streams;
    sweeps = 1 + (4 << 20) / (length * sizeof(vector));
    uintptr_t start = (uintptr_t)allocate((length + 1) * sizeof(vector));
    block = (vector *)(start + -start % sizeof(vector));
    memset(block, 1, length * sizeof(vector));
    double read = larger(rate(read_one_stream, 1), rate(read_streams, 1));
    double write = larger(rate(copy_half, 0.5), larger(rate(rewrite_one_stream, 1), rate(rewrite_streams, 1)));
    printf("{\"read\": %.6e, \"write\": %.6e}\n", read, write);
}
