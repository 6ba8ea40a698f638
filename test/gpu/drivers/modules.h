// Turns PTX into loaded code. The build defines NODE, CLANG and FOLDER, which has the translator and the cache.
#pragma once
#include "controls.h"
#include "device.h"
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

// Leaves the reason in `message` if it fails.
static void translate(const char *ptx, char *library, char *message, size_t room) {
  FILE *input = tmpfile(), *output = tmpfile();
  if (!input || !output) perror("tmpfile"), abort();
  fputs(ptx, input);
  rewind(input);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, fileno(input), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, fileno(output), STDERR_FILENO);
  pid_t child;
  int error = posix_spawn(&child, NODE, &files, NULL, (char *[]){NODE, FOLDER "/compile.cjs", CLANG, library, NULL}, environ);
  if (error) fprintf(output, "cannot start " NODE ": %s", strerror(error));
  else while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
  rewind(output);
  message[fread(message, 1, room - 1, output)] = 0;
  posix_spawn_file_actions_destroy(&files);
  fclose(input);
  fclose(output);
}

// The module's kernels, up to one without a name. Null after a complaint.
static const Kernel *load_module(const char *ptx) {
  char *library = FORMAT(FOLDER "/%016llx.so", hash_of(ptx, strlen(ptx))), message[2000] = "";
  if (access(library, F_OK) != 0) translate(ptx, library, message, sizeof message);
  void *handle = dlopen(library, RTLD_NOW);
  if (handle) return dlsym(handle, "kernels");
  complain(0, *message ? message : dlerror());
  return NULL;
}
