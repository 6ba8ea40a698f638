// The nest runs in a handler that interrupts malloc and the nest itself, and that sometimes jumps out of the latter.
#include "mapped.h"
#include "product.h"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static Matrices inner, outer;
static volatile sig_atomic_t ticks, wrong, may_jump;
static sigjmp_buf again;

static void tick(int signal) {
  if (!is_right(multiply, &inner, 64, ++ticks)) wrong = 1;
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 50 + ticks % 200}}, 0);
  if (may_jump && ticks % 4 == 0) siglongjmp(again, 1);
}

int main(void) {
  signal(SIGALRM, tick);
  raise(SIGALRM);
  void *volatile kept[64] = {0};
  for (unsigned r = 1; ticks < 1000; r = r * 1664525 + 1013904223) {
    free(kept[r >> 26]);
    kept[r >> 26] = malloc(2000 + (r >> 8) % 30000);
  }
  long before = mapped();
  sigsetjmp(again, 1);
  may_jump = 1;
  while (ticks < 2000)
    if (!is_right(multiply, &outer, 64, -ticks)) wrong = 1;
  signal(SIGALRM, SIG_IGN);
  puts(wrong ? "wrong" : mapped() - before > 1024 ? "leaked" : "right");
}
