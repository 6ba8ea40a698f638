// Starts a team through GNU's interface to OpenMP, which libomp has too.
#include "team.h"

void GOMP_parallel(void (*member)(void *), void *argument, unsigned size, unsigned flags);
int omp_get_thread_num(void), omp_get_num_threads(void);

static void member(void *team) { hedron_team_serve(team, omp_get_thread_num(), omp_get_num_threads()); }
static void start(Team *team, int size) { GOMP_parallel(member, team, size, 0); }

void hedron_gomp_run(Share *share, void *context, uint64_t size, uint64_t may_rest) {
  hedron_team_run(start, share, context, size, may_rest);
}
