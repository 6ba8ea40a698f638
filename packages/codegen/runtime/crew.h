#pragma once
#include "linux.h"
#include "task.h"

// ThreadSanitizer would have to be told of each hand-over, and other processors have no counter to wait by.
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__)) && !defined(HEDRON_THREAD_SANITIZER)
#define HAS_CREW 1

/// Runs all `size` parts of the task. False, with nothing done, if an ordinary team must run them.
bool hedron_crew_run(Start *start, Task *task, void *argument, uint64_t size);
#endif
