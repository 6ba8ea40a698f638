// NVIDIA's driver API. The kernels run in the first device's primary context, which is current only during a call.
#include "device.h"

typedef int Result;
enum { success = 0, error_out_of_memory = 2, error_no_device = 100 };

static const char names[] = "cuInit\0cuDeviceGet\0cuDeviceGetName\0cuDeviceGetAttribute\0cuDevicePrimaryCtxRetain\0"
                            "cuCtxPushCurrent_v2\0cuCtxPopCurrent_v2\0cuModuleLoadData\0cuModuleGetFunction\0"
                            "cuMemAlloc_v2\0cuMemFree_v2\0cuMemcpyHtoD_v2\0cuMemcpyDtoH_v2\0cuLaunchKernel\0cuCtxSynchronize";

struct {
  /// In the order of `names`.
  struct {
    Result (*init)(unsigned flags);
    Result (*get_device)(int *device, int ordinal);
    Result (*get_name)(char *name, int room, int device);
    Result (*get_attribute)(int *value, int attribute, int device);
    Result (*retain_context)(void **context, int device);
    Result (*push)(void *context);
    Result (*pop)(void **context);
    Result (*load)(Handle *module, const void *image);
    Result (*find)(Handle *kernel, Handle module, const char *name);
    Result (*allocate)(Handle *memory, size_t bytes);
    Result (*release)(Handle memory);
    Result (*send)(Handle to, const void *from, size_t bytes);
    Result (*fetch)(void *to, Handle from, size_t bytes);
    Result (*launch)(Handle kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned shared_bytes,
                     void *stream, const void **parameters, void **extra);
    Result (*wait)(void);
  } api;
  void *context;
  Device device;
} hedron_cuda_state;

#define state hedron_cuda_state
#define cuda state.api

static Status status_of(Result result) {
  return result == success ? fine : result == error_out_of_memory ? out_of_memory : driver_failed;
}

SELDOM static Status bind(void) {
  return hedron_device_bind("libcuda.so.1", names, (void **)&cuda, sizeof cuda / sizeof(void *)) ? fine : no_driver;
}

SELDOM static Status open(void) {
  enum { clock_rate = 13, processor_count = 16, singles_per_double = 87, singles_per_processor = 128 };
  int device, kilohertz, processors, ratio;
  Result result = cuda.init(0);
  if (result != success) return result == error_no_device ? no_device : driver_failed;
  if (cuda.get_device(&device, 0)) return no_device;
  if (cuda.get_attribute(&kilohertz, clock_rate, device) || cuda.get_attribute(&processors, processor_count, device) ||
      cuda.get_attribute(&ratio, singles_per_double, device) ||
      cuda.get_name(state.device.name, sizeof state.device.name - 1, device))
    return driver_failed;
  state.device.slowness = slowness_of(processors * singles_per_processor / (ratio > 0 ? ratio : 1), kilohertz / 1000);
  return status_of(cuda.retain_context(&state.context, device));
}

SELDOM static Status enter(void) { return status_of(cuda.push(state.context)); }

SELDOM static Status leave(void) {
  void *context;
  return status_of(cuda.pop(&context));
}

/// The text ends in a zero byte.
SELDOM static Status load(Handle *module, const void *image, uint64_t bytes) { return status_of(cuda.load(module, image)); }

SELDOM static Status find(Handle *kernel, Handle module, const char *name) {
  return status_of(cuda.find(kernel, module, name));
}

SELDOM static Status allocate(Handle *memory, uint64_t bytes) { return status_of(cuda.allocate(memory, bytes)); }
SELDOM static Status release(Handle memory) { return status_of(cuda.release(memory)); }

SELDOM static Status send(Handle memory, uint64_t offset, const void *from, uint64_t bytes) {
  return status_of(cuda.send(memory + offset, from, bytes));
}

SELDOM static Status fetch(Handle memory, uint64_t offset, void *to, uint64_t bytes) {
  return status_of(cuda.fetch(to, memory + offset, bytes));
}

static Status launch(Handle kernel, const uint64_t *shape, const uint64_t *words, uint64_t count) {
  const void *parameters[most_words];
  for (uint64_t at = 0; at < count; at++) parameters[at] = &words[at];
  return status_of(cuda.launch(kernel, shape[0], shape[1], shape[2], shape[3], shape[4], shape[5], 0, NULL, parameters, NULL));
}

SELDOM static Status wait(void) { return status_of(cuda.wait()); }

const Driver hedron_cuda_table = {
    &state.device, bind, open, enter, leave, load, find, allocate, release, send, fetch, launch, wait,
};

const Driver *hedron_cuda_driver(void) { return &hedron_cuda_table; }
