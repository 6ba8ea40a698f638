// A team of threads that shares a loop.
#pragma once
#include "float-state.h"

/// Generated code that runs the iterations of one member.
typedef void Share(void *context, uint64_t member, uint64_t members);

typedef struct {
  Share *share;
  void *context;
  /// The caller's modes, and the flags of the caller and of all members that have finished.
  FloatState floats;
  /// The caller's errno, until a member sets its own.
  int error;
  /// Set if the run is booked, with the cycles that the caller and that all others spent in their shares.
  bool is_timed;
  uint64_t own_cycles, helpers_cycles;
} Team;

/// Has an OpenMP runtime call `hedron_team_serve` on each of at most `size` threads, and waits for them.
typedef void Start(Team *team, int size);

/// If it `may_rest`, the caller runs alone for a while after teams have lost time.
void hedron_team_run(Start *start, Share *share, void *context, uint64_t size, uint64_t may_rest);
void hedron_team_serve(Team *team, uint64_t member, uint64_t members);
