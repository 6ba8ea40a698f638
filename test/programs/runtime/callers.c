// Threads that nothing orders call the nest with changing sizes, so blocks of scratch memory could pass among them.
#include "product.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *call(void *seed) {
  Matrices *m = malloc(sizeof *m);
  long right = 1;
  for (int round = 0; round < 6; round++) right &= is_right(multiply, m, round % 3 ? 67 : 150, (long)seed + round);
  free(m);
  return (void *)right;
}

int main(void) {
  pthread_t threads[4];
  void *right;
  for (long i = 0; i < 4; i++) pthread_create(&threads[i], 0, call, (void *)(10 * i + 1));
  for (int i = 0; i < 4; i++) pthread_join(threads[i], &right), printf("%ld", (long)right);
}
