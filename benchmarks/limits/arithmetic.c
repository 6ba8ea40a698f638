/*
 * How many points of a nest a core could compute in a second, were all operands in registers and all points
 * independent. The command line gives TYPE and the operations of a point. They run mixed, as they may share ports.
 */
#include "probe.h"

enum {
    lanes = vector_bytes / sizeof(TYPE),
    chains = 3 * vector_registers / 4,
    operations = MULTIPLY_ADDS + MULTIPLIES + ADDS + COMPARISONS + DIVIDES,
    repeats = 20000,
};
typedef TYPE vector __attribute__((ext_vector_type(lanes)));

PROBE void compute(void)
{
    /* With these constants, floating-point values stay normal. */
    vector chain[chains], one = 1, other = (TYPE)0.75;
    OPAQUE(one);
    OPAQUE(other);
#pragma unroll
    for (int at = 0; at < chains; at++) {
        chain[at] = one;
        OPAQUE(chain[at]);
    }
    for (int repeat = 0; repeat < repeats; repeat++)
#pragma unroll
        for (int step = 0; step < operations; step++)
#pragma unroll
            for (int at = 0; at < chains; at++) {
                int kind = (step + at) % operations;
                vector x = chain[at];
                if ((kind -= MULTIPLY_ADDS) < 0)
                    x = x * other + one;
                else if ((kind -= MULTIPLIES) < 0)
                    x = x * one;
                else if ((kind -= ADDS) < 0)
                    x = x + other;
                else if ((kind -= COMPARISONS) < 0)
                    x = x < other ? x : other;
                else
                    x = other / x;
                OPAQUE(x);
                chain[at] = x;
            }
}

int main(void) { printf("{\"pointsPerSecond\": %.6e}\n", 1.0 * repeats * chains * lanes / best_seconds(compute, 0.1)); }
