// Each argument is a step. Prints whether each call was right, and whether its process has several threads.
#define _GNU_SOURCE
#include "product.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
static void idle(void *_) {}

static void call(Multiply *run) {
  static Matrices m;
  struct stat tasks;
  int right = is_right(run, &m, most, 3);
  stat("/proc/self/task", &tasks);
  dprintf(1, "%s %s;", right ? "right" : "wrong", tasks.st_nlink > 3 ? "team" : "alone");
}

/// The child goes on with the steps.
static void leave_to(pid_t child) {
  if (child == 0) return (void)alarm(20);
  int status;
  waitpid(child, &status, 0);
  _exit(status != 0);
}

int main(int count, char **steps) {
  int is_raw_child = 0;
  while (*++steps) {
    if (!strcmp(*steps, "nest")) call(multiply);
    else if (!strcmp(*steps, "library")) call((Multiply *)dlsym(dlopen("./library.so", RTLD_NOW), "other"));
    else if (!strcmp(*steps, "openmp")) GOMP_parallel(idle, 0, 3, 0);
    else is_raw_child = !strcmp(*steps, "raw-fork"), leave_to(is_raw_child ? _Fork() : fork());
  }
  // After a raw fork, libomp would wait for its lost threads at exit.
  if (is_raw_child) _exit(0);
}
