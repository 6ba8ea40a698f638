// A team of threads that shares a loop.
#pragma once
#include "task.h"

/// `share` is generated code that runs the iterations of one member. A team that `may_adapt` leaves late members out,
/// and the caller runs alone for a while after such teams have lost time.
void hedron_team_run(Start *start, Task *share, void *context, uint64_t size, uint64_t may_adapt);
