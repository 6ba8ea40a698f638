// What all files of the runtime share. docs/runtime.md gives the rules that they follow.
// No header of a C library may be included: a cross build need not have one.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { cache_line = 64 };

/// For a function that runs seldom. Each compile translates it to machine code anew, and so does that the quick way.
#define SELDOM __attribute__((cold, noinline))
