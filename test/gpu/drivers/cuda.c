// A stand-in for libcuda.so.1: one strict device, with the figures of a small card of compute capability 7.5.
#include "grid.h"
#include "modules.h"

enum {
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  INVALID_PTX = 218,
  INVALID_HANDLE = 400,
  NOT_FOUND = 500,
  UNKNOWN = 999,
};

enum Need { NOTHING, INITIALIZATION, CONTEXT };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t initializing_process;
static char primary_context;
static bool is_retained;
static _Thread_local unsigned context_depth;
// As on a card, a launch returns before its kernel faults, and every later use of the context fails.
static int kernel_fault;
static Region allocations[MOST_REGIONS];
static Memory global = {allocations, 0};

static int unmet(const char *name, enum Need need) {
  if (need >= INITIALIZATION && !initializing_process) return complain(NOT_INITIALIZED, FORMAT("%s before cuInit", name));
  if (need < CONTEXT) return 0;
  return context_depth ? kernel_fault : complain(INVALID_CONTEXT, FORMAT("%s without a current context", name));
}

// A function's whole body. `work` gives the status, and is evaluated only if nothing else fails the call.
// The test for a fork comes first, since the child may have inherited the lock from a thread that it lacks.
#define DRIVER_CALL(need, details, work)                                                                               \
  static _Atomic long calls;                                                                                           \
  int planted = planted_status(__func__, ++calls, UNKNOWN), status = planted;                                          \
  if (!status && initializing_process && initializing_process != getpid()) status = NOT_INITIALIZED;                   \
  if (!status) {                                                                                                       \
    pthread_mutex_lock(&lock);                                                                                         \
    if (!(status = unmet(__func__, need))) status = (work);                                                            \
    pthread_mutex_unlock(&lock);                                                                                       \
  }                                                                                                                    \
  return finish_call(__func__, status, planted, details)

int cuInit(unsigned flags) { DRIVER_CALL(NOTHING, "", flags ? INVALID_VALUE : (initializing_process = getpid(), 0)); }

int cuDeviceGetCount(int *count) { DRIVER_CALL(INITIALIZATION, "", (*count = 1, 0)); }

int cuDeviceGet(int *device, int ordinal) { DRIVER_CALL(INITIALIZATION, "", ordinal ? INVALID_DEVICE : (*device = 0)); }

int cuDeviceGetName(char *name, int room, int device) {
  DRIVER_CALL(INITIALIZATION, "", device ? INVALID_DEVICE : (snprintf(name, room, "Hedron stand-in"), 0));
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
  DRIVER_CALL(INITIALIZATION, "", device ? INVALID_DEVICE : (*bytes = memory_size(), 0));
}

static int get_attribute(int *value, int attribute) {
  enum { CLOCK_KHZ = 13, MULTIPROCESSORS = 16, MAJOR = 75, MINOR = 76, SINGLE_TO_DOUBLE = 87 };
  switch (attribute) {
  case CLOCK_KHZ: return *value = 1500000, 0;
  case MULTIPROCESSORS: return *value = 40, 0;
  case MAJOR: return *value = 7, 0;
  case MINOR: return *value = 5, 0;
  case SINGLE_TO_DOUBLE: return *value = 32, 0;
  default: return complain(INVALID_VALUE, FORMAT("unknown attribute %d", attribute));
  }
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  DRIVER_CALL(INITIALIZATION, "", device ? INVALID_DEVICE : get_attribute(value, attribute));
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  DRIVER_CALL(INITIALIZATION, "", device ? INVALID_DEVICE : (*context = &primary_context, is_retained = true, 0));
}

static int push_context(void *context) {
  if (!is_retained || context != &primary_context) return complain(INVALID_CONTEXT, "push of an unknown context");
  context_depth++, pushed_contexts++;
  return 0;
}

int cuCtxPushCurrent_v2(void *context) { DRIVER_CALL(INITIALIZATION, "", push_context(context)); }

static int pop_context(void **context) {
  if (!context_depth) return complain(INVALID_CONTEXT, "pop without a current context");
  context_depth--, pushed_contexts--;
  if (context) *context = &primary_context;
  return 0;
}

int cuCtxPopCurrent_v2(void **context) { DRIVER_CALL(INITIALIZATION, "", pop_context(context)); }

int cuCtxSynchronize(void) { DRIVER_CALL(CONTEXT, "", 0); }

int cuModuleLoadData(const Kernel **module, const char *ptx) {
  keep_module(ptx, strlen(ptx), "ptx");
  DRIVER_CALL(CONTEXT, BYTES(strlen(ptx)), (*module = load_module(ptx)) ? 0 : INVALID_PTX);
}

static int find_kernel(const Kernel **kernel, const Kernel *module, const char *name) {
  if (!module) return complain(INVALID_HANDLE, "search in a null module");
  for (; module->name; module++)
    if (strcmp(module->name, name) == 0) return *kernel = module, 0;
  return complain(NOT_FOUND, FORMAT("the module has no kernel %s", name));
}

int cuModuleGetFunction(const Kernel **kernel, const Kernel *module, const char *name) {
  DRIVER_CALL(CONTEXT, "", find_kernel(kernel, module, name));
}

// No region's number is used twice, so that a stale address stays invalid.
static int allocate(uint64_t *address, size_t size) {
  if (size == 0) return complain(INVALID_VALUE, "allocation of 0 bytes");
  if (global.count == MOST_REGIONS) return complain(OUT_OF_MEMORY, "the stand-in has run out of addresses");
  char *bytes = has_room_for(size) ? malloc(size) : NULL;
  if (!bytes) return OUT_OF_MEMORY;
  fill_with_garbage(bytes, size);
  live_allocations++, live_bytes += size;
  *address = ADDRESS(GLOBAL, global.count);
  allocations[global.count++] = (Region){bytes, size};
  return 0;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) { DRIVER_CALL(CONTEXT, BYTES(size), allocate(address, size)); }

static int reject_range(const char *action, uint64_t address) {
  const char *place = describe_address((Memory[SPACES]){[GLOBAL] = global}, address, (char[4096]){0});
  return complain(INVALID_VALUE, FORMAT("illegal %s at %s", action, place));
}

static int release(uint64_t address) {
  Region *region = &allocations[(address >> 40) % MOST_REGIONS];
  if (!region->bytes || locate(global, GLOBAL, address, 1) != region->bytes) return reject_range("free", address);
  live_allocations--, live_bytes -= region->size;
  free(region->bytes);
  *region = (Region){0};
  return 0;
}

int cuMemFree_v2(uint64_t address) { DRIVER_CALL(CONTEXT, "", release(address)); }

static int copy(uint64_t address, void *host, size_t size, bool to_device) {
  if (size == 0) return 0;
  char *device = size <= live_bytes ? locate(global, GLOBAL, address, size) : NULL;
  if (!device) return reject_range(FORMAT("copy of %zu bytes", size), address);
  memcpy(to_device ? device : host, to_device ? host : device, size);
  return 0;
}

int cuMemcpyHtoD_v2(uint64_t address, void *host, size_t size) {
  DRIVER_CALL(CONTEXT, BYTES(size), copy(address, host, size, true));
}

int cuMemcpyDtoH_v2(void *host, uint64_t address, size_t size) {
  // A planted failure may come in the middle of the copy, so it spoils the destination.
  DRIVER_CALL(CONTEXT, (planted ? fill_with_garbage(host, size) : (void)0, BYTES(size)), copy(address, host, size, false));
}

static int launch(const Kernel *kernel, const uint32_t grid[3], const uint32_t block[3], void **parameters) {
  static const uint32_t largest_grid[] = {0x7fffffff, 65535, 65535}, largest_block[] = {1024, 1024, 64};
  if (!kernel) return complain(INVALID_HANDLE, "launch of a null kernel");
  bool fits = volume(block) <= 1024 && (!kernel->most_threads || volume(block) <= kernel->most_threads);
  for (int d = 0; d < 3; d++) {
    fits &= grid[d] >= 1 && grid[d] <= largest_grid[d] && block[d] >= 1 && block[d] <= largest_block[d];
    fits &= !kernel->required_block[d] || block[d] == kernel->required_block[d];
  }
  if (!fits)
    return complain(INVALID_VALUE, FORMAT("%s cannot have a grid of (%u,%u,%u) blocks of (%u,%u,%u) threads",
                                          kernel->name, grid[0], grid[1], grid[2], block[0], block[1], block[2]));
  kernel_fault = run_grid(kernel, grid, block, parameters, global);
  return 0;
}

int cuLaunchKernel(const Kernel *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters,
                   void **extra) {
  const uint32_t grid[] = {grid_x, grid_y, grid_z}, block[] = {block_x, block_y, block_z};
  DRIVER_CALL(CONTEXT, SHAPE(kernel ? kernel->name : "", grid, block),
              shared_bytes || stream || extra
                  ? complain(INVALID_VALUE, "the stand-in has no dynamic shared memory, streams or extra options")
                  : launch(kernel, grid, block, parameters));
}
