// Only the last row, which a helper thread gets, divides by zero.
#define _GNU_SOURCE
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

void divide(int, const REAL *, const REAL *, REAL *);
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
int omp_get_thread_num(void);

enum { n = 300, last = n * n - 1 };
static REAL a[n * n], b[n * n], c[n * n];
static _Atomic int helper_state;

static void show(const char *what, REAL divisor, int flags_before) {
  b[last] = divisor;
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(flags_before);
  divide(n, a, b, c);
  int flags = fetestexcept(FE_ALL_EXCEPT);
  printf("%s:%s%s%s\n", what, flags & FE_DIVBYZERO ? " zero" : "", flags & FE_INVALID ? " invalid" : "",
         flags & FE_INEXACT ? " inexact" : "");
}

static void raise_in_helpers(void *_) {
  if (omp_get_thread_num()) feraiseexcept(FE_INEXACT);
}

static void inspect_helpers(void *_) {
  if (omp_get_thread_num()) helper_state |= fetestexcept(FE_DIVBYZERO) | fegetexcept();
}

static void trapped(int signal) { _exit(write(1, gettid() == getpid() ? "trap in the caller\n" : "trap in the helper\n", 19) < 0); }

int main(void) {
  for (int i = 0; i <= last; i++) a[i] = b[i] = 1;
  show("first", 1, 0);
  show("by zero", 0, 0);
  show("after that", 1, 0);
  show("the caller's own", 0, FE_INVALID);
  GOMP_parallel(raise_in_helpers, 0, 3, 0);
  show("a helper's own", 1, 0);
  feenableexcept(FE_DIVBYZERO);
  show("trapping", 1, 0);
  fedisableexcept(FE_DIVBYZERO);
  GOMP_parallel(inspect_helpers, 0, 3, 0);
  printf("left in helpers: %d\n", helper_state);
  fflush(stdout);
  signal(SIGFPE, trapped);
  feenableexcept(FE_DIVBYZERO);
  show("no trap", 0, 0);
}
