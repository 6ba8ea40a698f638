// After the first call the system maps nothing more.
#include "product.h"
#include <stdio.h>
#include <sys/resource.h>

int main(void) {
  static Matrices m;
  printf("%d", is_right(multiply, &m, 200, 1));
  setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
  for (int n = 200; n > 100; n -= 40) printf("%d", is_right(multiply, &m, n, n));
}
