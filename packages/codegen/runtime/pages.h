// Zeroed pages from Linux.
#pragma once
#include "linux.h"

enum { readable_and_writable = 0x3, private_and_anonymous = 0x22 };

#ifndef HEDRON_THREAD_SANITIZER
/// Null on failure.
static inline void *map_pages(size_t bytes) {
  long address = system_call(sys_mmap, 0, bytes, readable_and_writable, private_and_anonymous, -1, 0);
  return address < 0 && address > -4096 ? NULL : (void *)address;
}

static inline void unmap_pages(void *pages, size_t bytes) { system_call(sys_munmap, (long)pages, bytes, 0, 0, 0, 0); }

#else
// ThreadSanitizer must see pages come and go, or it takes their next user for a race with the last.
#include "errno.h"
void *__interceptor_mmap(void *, size_t, int, int, int, long);
int __interceptor_munmap(void *, size_t);

static inline void *map_pages(size_t bytes) {
  int before = errno;
  void *pages = __interceptor_mmap(NULL, bytes, readable_and_writable, private_and_anonymous, -1, 0);
  errno = before;
  return pages == (void *)-1 ? NULL : pages;
}

static inline void unmap_pages(void *pages, size_t bytes) { __interceptor_munmap(pages, bytes); }
#endif
