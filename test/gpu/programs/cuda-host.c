// `cuda-host BYTES GRID BLOCK [MISUSE]` runs `kernel(in, out)` of module.ptx on standard input, and prints the BYTES of
// `out`. It makes every call that Hedron makes, and stops at the first that fails.
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void check(const char *name, int status) {
  if (status) fprintf(stderr, "%s failed with %d\n", name, status), exit(1);
}

#define CALL(name, ...) check(#name, ((int (*)())dlsym(library, #name))(__VA_ARGS__))
#define IS(name) (argc > 4 && strcmp(argv[4], name) == 0)

int main(int argc, char **argv) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW), *context, *module, *kernel;
  if (!library) return fputs("no driver\n", stderr), 1;
  static char ptx[1 << 22], input[1 << 24], output[1 << 26], name[64];
  fread(ptx, 1, sizeof ptx - 1, fopen("module.ptx", "r"));
  size_t in_bytes = fread(input, 1, sizeof input, stdin), out_bytes = atol(argv[1]), memory;
  unsigned grid[] = {1, 1, 1}, block[] = {1, 1, 1};
  sscanf(argv[2], "%u,%u,%u", grid, grid + 1, grid + 2);
  sscanf(argv[3], "%u,%u,%u", block, block + 1, block + 2);
  int count, device, major;
  uint64_t in, out;

  if (!IS("no-init")) CALL(cuInit, 0);
  if (IS("fork") && fork()) return wait(&count), WEXITSTATUS(count);
  CALL(cuDeviceGetCount, &count);
  CALL(cuDeviceGet, &device, 0);
  CALL(cuDeviceGetName, name, (int)sizeof name, device);
  CALL(cuDeviceTotalMem_v2, &memory, device);
  errno = 0;
  CALL(cuDeviceGetAttribute, &major, 75, device);
  if (IS("describe")) return printf("%d %s, %zu bytes, major %d, errno %s", count, name, memory, major, errno ? "set" : "0"), 0;
  CALL(cuDevicePrimaryCtxRetain, &context, device);
  if (!IS("no-context")) CALL(cuCtxPushCurrent_v2, context);
  CALL(cuModuleLoadData, &module, ptx);
  CALL(cuModuleGetFunction, &kernel, module, "kernel");
  CALL(cuMemAlloc_v2, &in, in_bytes);
  CALL(cuMemAlloc_v2, &out, out_bytes);
  CALL(cuMemcpyHtoD_v2, in, input, (size_t)8);
  CALL(cuMemcpyHtoD_v2, in + 8, input + 8, in_bytes - 8 + IS("long-copy"));
  if (IS("early-free")) CALL(cuMemFree_v2, in);
  if (IS("inner-free")) CALL(cuMemFree_v2, in + 8);
  if (IS("round-up")) fesetround(FE_UPWARD);
  void *host = input, *parameters[] = {IS("host-pointer") ? (void *)&host : &in, &out};
  CALL(cuLaunchKernel, kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, NULL, parameters, NULL);
  CALL(cuCtxSynchronize);
  CALL(cuMemcpyDtoH_v2, output, out, (size_t)8);
  CALL(cuMemcpyDtoH_v2, output + 8, out + 8, out_bytes - 8);
  CALL(cuMemFree_v2, in);
  CALL(cuMemFree_v2, out);
  CALL(cuCtxPopCurrent_v2, &context);
  fwrite(output, 1, out_bytes, stdout);
}
