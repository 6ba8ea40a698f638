#pragma once
#include "linux.h"

enum { signal_count = 64 };

/// As the kernel has it.
typedef struct {
  void *handler;
  uint64_t flags, restorer, mask;
} Action;

typedef struct {
  Action actions[signal_count];
  /// A thread that tries the loader's lock, and how often it has been awaited in vain.
  uintptr_t prober;
  long waits;
} Shield;

uint64_t hedron_shield_block_signals(void), hedron_shield_is_loader_free(Shield *);
void hedron_shield_restore_mask(uint64_t mask);
void hedron_shield_note_handlers(Shield *), hedron_shield_restore_handlers(Shield *);
