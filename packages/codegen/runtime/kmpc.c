// Starts a team through libomp's own interface.
#include "team.h"

/// libomp's `ident_t`, with the flag that compilers set and no source text.
static const struct Place {
  int32_t reserved, flags, more_reserved[2];
  const char *source;
} place = {.flags = 2};

int32_t __kmpc_global_thread_num(const struct Place *), __kmpc_bound_num_threads(const struct Place *);
void __kmpc_push_num_threads(const struct Place *, int32_t thread, int32_t size);
void __kmpc_fork_call(const struct Place *, int32_t count, void (*member)(int32_t *, int32_t *, Task *, void *), ...);

/// It avoids `omp_get_thread_num`, which in a program with both runtimes might be the other's.
static void member(int32_t *global_number, int32_t *number, Task *task, void *argument) {
  task(argument, *number, __kmpc_bound_num_threads(&place));
}

static void start(Task *task, void *argument, int size) {
  __kmpc_push_num_threads(&place, __kmpc_global_thread_num(&place), size);
  __kmpc_fork_call(&place, 2, member, task, argument);
}

void hedron_kmpc_run(Task *share, void *context, uint64_t size, uint64_t may_adapt) {
  hedron_team_run(start, share, context, size, may_adapt);
}
