// What all files of the runtime share. docs/runtime.md gives the rules that they follow.
// No header of a C library may be included: a cross build need not have one.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { cache_line = 64 };
