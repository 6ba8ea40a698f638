// The start and the end of a program without a C library.
#include "../../../packages/codegen/runtime/linux.h"

#if defined(__x86_64__)
enum { sys_exit = 60 };
#elif defined(__powerpc64__) || defined(__s390x__)
enum { sys_exit = 1 };
#else
enum { sys_exit = 93 };
#endif

static int run(void);
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  for (void (**each)(void) = __init_array_start; each < __init_array_end; each++) (*each)();
  system_call(sys_exit, run(), 0, 0, 0, 0, 0);
}
