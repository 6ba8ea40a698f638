/* The best time of cuBLAS for the benchmarks' product, on data that are on the card already. Needs no toolkit to build. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *open_library(const char *const *names)
{
    for (; *names; names++) {
        void *library = dlopen(*names, RTLD_NOW);
        if (library)
            return library;
    }
    puts("{}");
    exit(0);
}

/* Without the libraries or a card there is nothing to report. */
#define CALL(library, name, types, ...)                                    \
    do {                                                                   \
        int(*function) types = dlsym(library, name);                       \
        if (!function || function(__VA_ARGS__))                            \
            return puts("{}"), 0;                                          \
    } while (0)

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void)
{
    enum { n = 1000, rounds = 10, as_is = 0 };
    void *cuda = open_library((const char *[]){"libcuda.so.1", NULL});
    void *blas = open_library((const char *[]){"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so", NULL});
    void *context, *handle;
    int device;
    CALL(cuda, "cuInit", (unsigned), 0);
    CALL(cuda, "cuDeviceGet", (int *, int), &device, 0);
    CALL(cuda, "cuDevicePrimaryCtxRetain", (void **, int), &context, device);
    CALL(cuda, "cuCtxPushCurrent_v2", (void *), context);
    static double cells[n * n];
    for (int at = 0; at < n * n; at++)
        cells[at] = drand48() - 0.5;
    uint64_t matrices[3];
    for (int at = 0; at < 3; at++) {
        CALL(cuda, "cuMemAlloc_v2", (uint64_t *, size_t), &matrices[at], sizeof cells);
        CALL(cuda, "cuMemcpyHtoD_v2", (uint64_t, const void *, size_t), matrices[at], cells, sizeof cells);
    }
    enum { without_tensor_cores = 2 };
    CALL(blas, "cublasCreate_v2", (void **), &handle);
    CALL(blas, "cublasSetMathMode", (void *, int), handle, without_tensor_cores);
    double one = 1, best = 1e9;
    for (int round = 0; round < rounds; round++) {
        double start = now();
        CALL(blas, "cublasDgemm_v2",
             (void *, int, int, int, int, int, const double *, uint64_t, int, uint64_t, int, const double *, uint64_t, int),
             handle, as_is, as_is, n, n, n, &one, matrices[0], n, matrices[1], n, &one, matrices[2], n);
        CALL(cuda, "cuCtxSynchronize", (void));
        double seconds = now() - start;
        best = seconds < best ? seconds : best;
    }
    printf("{\"seconds\": %.9f}\n", best);
}
