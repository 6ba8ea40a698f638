// Prints by how many KiB the process grows if it loads, calls and unloads a library again and again.
#include "mapped.h"
#include "product.h"
#include <dlfcn.h>

int main(void) {
  static Matrices m;
  long first;
  for (int round = 0; round < 20; round++) {
    void *library = dlopen("./library.so", RTLD_NOW);
    if (!is_right((Multiply *)dlsym(library, "multiply"), &m, 100, 2)) return 1;
    dlclose(library);
    if (round == 0) first = mapped();
  }
  printf("%ld", mapped() - first);
}
