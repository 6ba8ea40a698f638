/* Loads the library that the first argument names, and runs its `main`. */
#include <dlfcn.h>

int main(int count, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW);
  int (*run)(int, char **) = dlsym(library, "main");
  return run(1, arguments) || dlclose(library);
}
