// Work for several threads.
#pragma once
#include "runtime.h"

/// One member's part of the work.
typedef void Task(void *argument, uint64_t member, uint64_t members);

/// Has an OpenMP runtime call the task on each of at most `size` threads, and waits for them.
typedef void Start(Task *task, void *argument, int size);
