/* The target's widest vectors, and the timing of a probe. */
#include "../harness/driver.h"

#if defined __AVX512F__
enum { vector_bytes = 64, vector_registers = 32 };
#elif defined __AVX2__
enum { vector_bytes = 32, vector_registers = 16 };
#elif defined __aarch64__
enum { vector_bytes = 16, vector_registers = 32 };
#else
enum { vector_bytes = 16, vector_registers = 16 };
#endif

/* Makes the compiler compute a vector and then forget its value, so that it can drop or combine no operation. */
#ifdef __aarch64__
#define OPAQUE(vector) __asm__ volatile("" : "+w"(vector))
#else
#define OPAQUE(vector) __asm__ volatile("" : "+v"(vector))
#endif

#define PROBE __attribute__((noinline, min_vector_width(512))) static

/* The best of at least three runs, and of as many as fit in `duration`. */
static inline double best_seconds(void (*probe)(void), double duration)
{
    double best = 1e9, end = now() + duration;
    for (int runs = 0; runs < 3 || now() < end; runs++) {
        double start = now();
        probe();
        double seconds = now() - start;
        best = seconds < best ? seconds : best;
    }
    return best;
}
