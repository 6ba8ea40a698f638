// Three threads and a forked child call into a library that is loaded at run time.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned (*churn)(int, unsigned);
static volatile int rounds = 20;

__attribute__((noinline)) static void *work(void *unused) {
  unsigned long state = 1;
  for (int round = 0; round < rounds; round++) state = churn(1000000, state); // caller
  return (void *)state;
}

int main(void) {
  churn = dlsym(dlopen("./library.so", RTLD_NOW), "churn");
  pthread_t one, other;
  pthread_create(&one, 0, work, 0);
  pthread_create(&other, 0, work, 0);
  work(0);
  pthread_join(one, 0);
  pthread_join(other, 0);
  if (fork() == 0) _exit(work(0) == 0);
  wait(0);
}
