// Starts a team through GNU's interface to OpenMP, which libomp has too.
#include "team.h"

void GOMP_parallel(void (*member)(void *), void *argument, unsigned size, unsigned flags);
int omp_get_thread_num(void), omp_get_num_threads(void);

typedef struct {
  Task *task;
  void *argument;
} Call;

static void member(void *address) {
  Call *call = address;
  call->task(call->argument, omp_get_thread_num(), omp_get_num_threads());
}

static void start(Task *task, void *argument, int size) { GOMP_parallel(member, &(Call){task, argument}, size, 0); }

void hedron_gomp_run(Task *share, void *context, uint64_t size, uint64_t may_adapt) {
  hedron_team_run(start, share, context, size, may_adapt);
}
