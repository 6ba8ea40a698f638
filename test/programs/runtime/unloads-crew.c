// Loads a threaded library, which alone brings in OpenMP, and unloads it while its helpers sleep.
#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { n = 600 };
static double a[n * n], c[n * n];
double __wrap_log(double x) { return x + 1; }

static int threads(void) {
  struct stat tasks;
  stat("/proc/self/task", &tasks);
  return tasks.st_nlink - 2;
}

int main(void) {
  alarm(60);
  void *library = dlopen("./library.so", RTLD_NOW);
  ((void (*)(int, const double *, double *))dlsym(library, "logarithms"))(n, a, c);
  usleep(100000);
  dlclose(library);
  while (threads() > 1) usleep(10000);
  printf("right %d, loaded %d", c[n * n - 1] == 1, dlopen("./library.so", RTLD_NOW | RTLD_NOLOAD) != 0);
}
