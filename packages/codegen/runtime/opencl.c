// OpenCL 2.1 or later, which takes SPIR-V. The kernels run on the first device that computes as the CPU does, a GPU if
// there is one.
#include "device.h"

typedef int32_t Result;
enum { success = 0, error_allocation = -4, error_host_memory = -6, error_buffer_size = -61, error_no_platform = -1001 };

static const char names[] = "clGetPlatformIDs\0clGetDeviceIDs\0clGetDeviceInfo\0clCreateContext\0"
                            "clCreateCommandQueueWithProperties\0clCreateProgramWithIL\0clBuildProgram\0clReleaseProgram\0"
                            "clCreateKernel\0clCreateBuffer\0clReleaseMemObject\0clEnqueueWriteBuffer\0clEnqueueReadBuffer\0"
                            "clSetKernelArg\0clEnqueueNDRangeKernel\0clFinish";

typedef Result Copy(Handle queue, Handle memory, uint32_t blocks, size_t offset, size_t bytes, const void *host,
                    uint32_t event_count, void *events, void *event);

struct {
  /// In the order of `names`.
  struct {
    Result (*get_platforms)(uint32_t room, Handle *platforms, uint32_t *count);
    Result (*get_devices)(Handle platform, uint64_t type, uint32_t room, Handle *devices, uint32_t *count);
    Result (*get_info)(Handle device, uint32_t name, size_t room, void *value, size_t *bytes);
    Handle (*create_context)(void *properties, uint32_t count, const Handle *devices, void *notify, void *data, Result *);
    Handle (*create_queue)(Handle context, Handle device, void *properties, Result *);
    Handle (*create_program)(Handle context, const void *image, size_t bytes, Result *);
    Result (*build)(Handle program, uint32_t count, const Handle *devices, const char *options, void *notify, void *data);
    Result (*release_program)(Handle program);
    Handle (*create_kernel)(Handle program, const char *name, Result *);
    Handle (*create_buffer)(Handle context, uint64_t flags, size_t bytes, void *host, Result *);
    Result (*release)(Handle memory);
    Copy *send, *fetch;
    Result (*set_argument)(Handle kernel, uint32_t index, size_t bytes, const void *value);
    Result (*launch)(Handle queue, Handle kernel, uint32_t axes, const size_t *offset, const size_t *threads,
                     const size_t *block, uint32_t event_count, void *events, void *event);
    Result (*finish)(Handle queue);
  } api;
  Handle chosen, context, queue;
  Device device;
} hedron_opencl_state;

#define state hedron_opencl_state
#define cl state.api

enum { most_listed = 16, gpu_type = 4, cpu_type = 2, any_type = 0xffffffff };

static Status status_of(Result result) {
  bool is_memory = result == error_allocation || result == error_host_memory || result == error_buffer_size;
  return result == success ? fine : is_memory ? out_of_memory : driver_failed;
}

/// Both processors that run this are little-endian, so a shorter number fills the low bytes. 0 if unknown.
SELDOM static uint64_t number_of(Handle device, uint32_t name) {
  uint64_t value = 0;
  return cl.get_info(device, name, sizeof value, &value, NULL) == success ? value : 0;
}

/// OpenCL allows a device to flush subnormal numbers, and to round the quotients and roots of floats otherwise.
SELDOM static bool is_exact(Handle device) {
  enum { single_config = 0x101b, double_config = 0x1032, languages = 0x105b };
  enum { subnormals = 1, infinities = 2, to_nearest = 4, fused = 32, exact_quotients = 128 };
  const uint64_t doubles = subnormals | infinities | to_nearest | fused, singles = doubles | exact_quotients;
  size_t bytes = 0;
  return cl.get_info(device, languages, 0, NULL, &bytes) == success && bytes > 1 &&
         (number_of(device, single_config) & singles) == singles && (number_of(device, double_config) & doubles) == doubles;
}

SELDOM static Status choose(void) {
  Handle platforms[most_listed], devices[most_listed];
  uint32_t platform_count = 0, count;
  Result result = cl.get_platforms(most_listed, platforms, &platform_count);
  if (result != success) return result == error_no_platform ? no_device : driver_failed;
  Status status = no_device;
  for (int pass = 0; pass < 2; pass++)
    for (uint32_t p = 0; p < platform_count && p < most_listed; p++) {
      if (cl.get_devices(platforms[p], pass == 0 ? gpu_type : any_type, most_listed, devices, &count) != success) continue;
      for (uint32_t d = 0; d < count && d < most_listed; d++) {
        if (is_exact(state.chosen = devices[d])) return fine;
        status = unlike_cpu;
      }
    }
  return status;
}

SELDOM static Status bind(void) {
  return hedron_device_bind("libOpenCL.so.1", names, (void **)&cl, sizeof cl / sizeof(void *)) ? fine : no_driver;
}

SELDOM static Status open(void) {
  enum { type = 0x1000, unit_count = 0x1002, clock_rate = 0x100c, name = 0x102b, doubles_per_unit = 4 };
  Status status = choose();
  if (status != fine) return status;
  cl.get_info(state.chosen, name, sizeof state.device.name - 1, state.device.name, NULL);
  // A device that is the CPU itself has nothing to add to the CPU's own versions.
  uint64_t lanes = number_of(state.chosen, type) & cpu_type ? 0 : doubles_per_unit * number_of(state.chosen, unit_count);
  state.device.slowness = slowness_of(lanes, number_of(state.chosen, clock_rate));
  Result result;
  state.context = cl.create_context(NULL, 1, &state.chosen, NULL, NULL, &result);
  if (result == success) state.queue = cl.create_queue(state.context, state.chosen, NULL, &result);
  return status_of(result);
}

/// No context is ever current.
static Status nothing(void) { return fine; }

SELDOM static Status load(Handle *module, const void *image, uint64_t bytes) {
  Result result;
  *module = cl.create_program(state.context, image, bytes, &result);
  if (result != success) return status_of(result);
  result = cl.build(*module, 1, &state.chosen, "-cl-fp32-correctly-rounded-divide-sqrt", NULL, NULL);
  if (result != success) cl.release_program(*module);
  return status_of(result);
}

SELDOM static Status find(Handle *kernel, Handle module, const char *name) {
  Result result;
  *kernel = cl.create_kernel(module, name, &result);
  return status_of(result);
}

SELDOM static Status allocate(Handle *memory, uint64_t bytes) {
  enum { read_and_write = 1 };
  Result result;
  *memory = cl.create_buffer(state.context, read_and_write, bytes, NULL, &result);
  return status_of(result);
}

SELDOM static Status release(Handle memory) { return status_of(cl.release(memory)); }

SELDOM static Status send(Handle memory, uint64_t offset, const void *from, uint64_t bytes) {
  return status_of(cl.send(state.queue, memory, true, offset, bytes, from, 0, NULL, NULL));
}

SELDOM static Status fetch(Handle memory, uint64_t offset, void *to, uint64_t bytes) {
  return status_of(cl.fetch(state.queue, memory, true, offset, bytes, to, 0, NULL, NULL));
}

static Status launch(Handle kernel, const uint64_t *shape, const uint64_t *words, uint64_t count) {
  Result result = success;
  for (uint64_t at = 0; at < count && result == success; at++) result = cl.set_argument(kernel, at, sizeof *words, &words[at]);
  size_t threads[] = {shape[0] * shape[3], shape[1] * shape[4], shape[2] * shape[5]}, block[] = {shape[3], shape[4], shape[5]};
  return status_of(result == success ? cl.launch(state.queue, kernel, 3, NULL, threads, block, 0, NULL, NULL) : result);
}

SELDOM static Status wait(void) { return status_of(cl.finish(state.queue)); }

const Driver hedron_opencl_table = {
    &state.device, bind, open, nothing, nothing, load, find, allocate, release, send, fetch, launch, wait,
};

const Driver *hedron_opencl_driver(void) { return &hedron_opencl_table; }
