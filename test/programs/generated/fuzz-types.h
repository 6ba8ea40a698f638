/* The types and small functions that generated nests in C and C++ use. Part of fuzz-runtime.h. */
#define DEFINE_MIN_MAX(T, KEY)                                            \
    static inline T min_##T(T a, T b) { return KEY(a) < KEY(b) ? a : b; } \
    static inline T max_##T(T a, T b) { return KEY(a) > KEY(b) ? a : b; }
DEFINE_MIN_MAX(double, )
DEFINE_MIN_MAX(float, )
DEFINE_MIN_MAX(uint32_t, )
DEFINE_MIN_MAX(uint64_t, )

#define DEFINE_VIEW(T, COUNTER) struct view_##T##_##COUNTER { T *cells; COUNTER lengths[5]; };
#define DEFINE_ELEMENT(T)                                                                             \
    struct pair_##T { T first, second; };                                                             \
    struct row_##T { T *cells, *end, *limit; };                                                       \
    DEFINE_VIEW(T, int) DEFINE_VIEW(T, long) DEFINE_VIEW(T, unsigned) DEFINE_VIEW(T, size_t)          \
    /* Inlining it leaves an alias scope. */                                                          \
    static inline void store_##T(T *__restrict cell, T value) { *cell = value; }
DEFINE_ELEMENT(double)
DEFINE_ELEMENT(float)
DEFINE_ELEMENT(uint8_t)
DEFINE_ELEMENT(int16_t)
DEFINE_ELEMENT(int32_t)
DEFINE_ELEMENT(uint32_t)
DEFINE_ELEMENT(uint64_t)

#define DEFINE_SIZES(COUNTER) struct sizes_##COUNTER { COUNTER n, m, p; };
DEFINE_SIZES(int) DEFINE_SIZES(long) DEFINE_SIZES(unsigned) DEFINE_SIZES(size_t)

__attribute__((const, noinline)) long pivot_long(long at, long size) { return size > 0 ? labs(7 * at + 3) % size : 0; }
static inline int pivot_int(int at, int size) { return (int)pivot_long(at, size); }
static inline int clamp_int(int at, int size) { at = at < size - 1 ? at : size - 1; return at > 0 ? at : 0; }
static inline long clamp_long(long at, long size) { return at <= 0 || size <= 0 ? 0 : at >= size ? size - 1 : at; }

__attribute__((const, noinline)) uint32_t scrambled_uint32_t(uint32_t x) { return x ^ x >> 7; }
__attribute__((const, noinline)) uint64_t scrambled_uint64_t(uint64_t x) { return x ^ x >> 7; }

#ifdef __cplusplus
#include <complex>
#include <vector>

using complex_double = std::complex<double>;
using complex_float = std::complex<float>;
DEFINE_MIN_MAX(complex_double, std::real)
DEFINE_MIN_MAX(complex_float, std::real)
DEFINE_ELEMENT(complex_double)
DEFINE_ELEMENT(complex_float)

/* Hands a vector memory that is already filled and guarded, and leaves its values as they are. */
static void *next_cells;
template <class T> struct Placed {
    using value_type = T;
    T *allocate(size_t) { return static_cast<T *>(next_cells); }
    void deallocate(T *, size_t) {}
    void construct(T *) {}
    bool operator==(Placed) const { return true; }
    bool operator!=(Placed) const { return false; }
};

template <class T> using Vector = std::vector<T, Placed<T>>;
template <class T> using NestedVectors = std::vector<Vector<T>>;

template <class T> SWEEP Vector<T> vector_at(void *cells, long count)
{
    next_cells = cells;
    return Vector<T>(count);
}

template <class T> SWEEP NestedVectors<T> vectors_at(void *table, long rows, long length)
{
    NestedVectors<T> all(rows);
    for (long i = 0; i < rows; i++) all[i] = vector_at<T>(static_cast<void **>(table)[i], length);
    return all;
}

/* A matrix or tensor by rows, whose cells are a vector or lie behind a pointer. */
template <class Cells, class Index> struct Grid {
    Cells cells;
    Index lengths[5];

    template <class... Rest> auto &operator()(Index first, Rest... rest)
    {
        int dimension = 0;
        ((first = first * lengths[dimension++] + static_cast<Index>(rest)), ...);
        return cells[first];
    }
};
#endif
