// The account that decides whether teams rest. Times are in cycles.
#pragma once
#include "runtime.h"

bool hedron_rest_lasts(uint64_t time);
void hedron_rest_book(uint64_t start, uint64_t end, uint64_t own, uint64_t helped, uint64_t size);
