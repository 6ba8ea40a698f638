/*
 * driver TYPE SECONDS N M K CELLS CELLS CELLS CELLS: checks one nest at one size, and times its builds in turns.
 * The trace's counters would cost as much as a small call, so a third copy tells which code runs.
 */
#include "../harness/driver.h"

typedef void nest(int n, int m, int k, const void *input, const void *second_input, void *output, void *second_output);
nest plain_nest, hedron_nest, traced_nest;

enum { first_output = 2, array_count = 4, most_rounds = 500 };

static const char *type;
static int sizes[3];
static size_t bytes[array_count];
static void *arrays[array_count];

static void fill(int array)
{
    uint64_t seed = array + 1;
    if (strcmp(type, "double") == 0)
        for (double *cell = arrays[array], *end = cell + bytes[array] / 8; cell < end; cell++)
            *cell = next_random(&seed) - 0.5;
    else if (strcmp(type, "float") == 0)
        for (float *cell = arrays[array], *end = cell + bytes[array] / 4; cell < end; cell++)
            *cell = (float)(next_random(&seed) - 0.5);
    else
        for (int *cell = arrays[array], *end = cell + bytes[array] / 4; cell < end; cell++)
            *cell = (int)(1e6 * next_random(&seed));
}

/* All builds are called from this one loop, so that its place in memory favours none. */
__attribute__((noinline)) static double seconds_a_call(nest *build, long calls)
{
    double start = now();
    for (long call = 0; call < calls; call++)
        build(sizes[0], sizes[1], sizes[2], arrays[0], arrays[1], arrays[2], arrays[3]);
    return (now() - start) / (double)calls;
}

/* One call on fresh outputs. The hash is one-to-one in each word, so no single wrong cell escapes it. */
static uint64_t hash_of_call(nest *build, double *seconds)
{
    for (int array = first_output; array < array_count; array++)
        fill(array);
    *seconds = seconds_a_call(build, 1);
    uint64_t hash = 0;
    for (int array = first_output; array < array_count; array++)
        for (size_t at = 0; at < bytes[array]; at += 4) {
            uint32_t word;
            memcpy(&word, (char *)arrays[array] + at, 4);
            hash = (hash + word) * 1099511628211u;
        }
    return hash;
}

/* Enough calls that reading the clock does not count. An interrupt can lengthen one batch, so two must be long. */
static long calls_in_batch(nest *build)
{
    long calls = 1;
    while (seconds_a_call(build, calls) * (double)calls < 50e-6 || seconds_a_call(build, calls) * (double)calls < 50e-6)
        calls *= 2;
    return calls;
}

int main(int argc, char **argv)
{
    if (argc != 6 + array_count)
        return 2;
    type = argv[1];
    double duration = atof(argv[2]);
    for (int at = 0; at < 3; at++)
        sizes[at] = atoi(argv[3 + at]);
    for (int array = 0; array < array_count; array++) {
        bytes[array] = (strcmp(type, "double") == 0 ? 8 : 4) * (size_t)atol(argv[6 + array]);
        arrays[array] = allocate(bytes[array]);
        if (array < first_output)
            fill(array);
    }

    double plain[most_rounds], hedron[most_rounds], ignored;
    uint64_t traced_hash = hash_of_call(traced_nest, &ignored), plain_hash = hash_of_call(plain_nest, plain);
    bool matches = hash_of_call(hedron_nest, hedron) == plain_hash && traced_hash == plain_hash;

    /* A long call is a batch by itself, and the checked ones count as its first round. */
    bool is_long = plain[0] > 2e-3 && hedron[0] > 2e-3;
    long plain_calls = is_long ? 1 : calls_in_batch(plain_nest);
    long hedron_calls = is_long ? 1 : calls_in_batch(hedron_nest);
    int rounds = is_long, least_rounds = !is_long ? 5 : plain[0] < 0.05 ? 3 : 2;
    for (double end = now() + duration; rounds < most_rounds && (rounds < least_rounds || now() < end); rounds++) {
        plain[rounds] = seconds_a_call(plain_nest, plain_calls);
        hedron[rounds] = seconds_a_call(hedron_nest, hedron_calls);
    }
    printf("{");
    print_samples("plain", plain, rounds);
    print_samples("hedron", hedron, rounds);
    printf("\"matches\": %s}\n", json_boolean(matches));
}
