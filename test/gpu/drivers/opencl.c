// A libOpenCL.so.1 that logs calls, fails those that it is told to, and passes the rest to the loader at LOADER.
#define CL_TARGET_OPENCL_VERSION 300
#include "controls.h"
#include <CL/cl.h>
#include <dlfcn.h>

static void *loader;

__attribute__((constructor)) static void open_loader(void) {
  if (!(loader = dlopen(LOADER, RTLD_NOW))) complain(0, dlerror()), abort();
}

#define REAL(name) ((__typeof__(name) *)dlsym(loader, #name))

#define PLANT(name)                                                                                                    \
  static _Atomic long calls;                                                                                           \
  cl_int planted = planted_status(#name, ++calls, CL_OUT_OF_RESOURCES), status = planted

// The body of a function that returns a status.
#define FORWARD(name, details, ...)                                                                                    \
  PLANT(name);                                                                                                         \
  if (!status) status = REAL(name)(__VA_ARGS__);                                                                       \
  return finish_call(#name, status, planted, details)

// The body of a function that returns an object, and its status through `error`.
#define CREATE(name, details, ...)                                                                                     \
  PLANT(name);                                                                                                         \
  void *object = status ? NULL : REAL(name)(__VA_ARGS__, &status);                                                     \
  if (error) *error = status;                                                                                          \
  return finish_call(#name, status, planted, details), object

#define QUERY size_t room, void *value, size_t *size
#define EVENTS cl_uint waits, const cl_event *awaited, cl_event *event

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  FORWARD(clGetPlatformIDs, "", room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, QUERY) {
  FORWARD(clGetPlatformInfo, "", platform, what, room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
  FORWARD(clGetDeviceIDs, "", platform, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, QUERY) {
  FORWARD(clGetDeviceInfo, "", device, what, room, value, size);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error) {
  CREATE(clCreateContext, "", properties, count, devices, notify, data);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *error) {
  CREATE(clCreateCommandQueueWithProperties, "", context, device, properties);
}

cl_program clCreateProgramWithIL(cl_context context, const void *code, size_t size, cl_int *error) {
  keep_module(code, size, "spv");
  CREATE(clCreateProgramWithIL, BYTES(size), context, code, size);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
  FORWARD(clBuildProgram, "", program, count, devices, options, notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what, QUERY) {
  FORWARD(clGetProgramBuildInfo, "", program, device, what, room, value, size);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error) {
  CREATE(clCreateKernel, "", program, name);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, QUERY) {
  FORWARD(clGetKernelWorkGroupInfo, "", kernel, device, what, room, value, size);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error) {
  PLANT(clCreateBuffer);
  if (!status && !has_room_for(size)) status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  cl_mem buffer = status ? NULL : REAL(clCreateBuffer)(context, flags, size, host, &status);
  if (buffer) live_allocations++, live_bytes += size;
  if (error) *error = status;
  return finish_call(__func__, status, planted, BYTES(size)), buffer;
}

cl_int clReleaseMemObject(cl_mem buffer) {
  PLANT(clReleaseMemObject);
  size_t size;
  if (!status) status = REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  if (!status) status = REAL(clReleaseMemObject)(buffer);
  if (!status) live_allocations--, live_bytes -= size;
  return finish_call(__func__, status, planted, "");
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *host, EVENTS) {
  FORWARD(clEnqueueWriteBuffer, BYTES(size), queue, buffer, blocks, offset, size, host, waits, awaited, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host,
                           EVENTS) {
  // A planted failure may come in the middle of the copy, so it spoils the destination.
  FORWARD(clEnqueueReadBuffer, (planted ? fill_with_garbage(host, size) : (void)0, BYTES(size)), queue, buffer, blocks,
          offset, size, host, waits, awaited, event);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  FORWARD(clSetKernelArg, "", kernel, index, size, value);
}

// The log counts a grid in blocks, as CUDA does.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offsets,
                              const size_t *items, const size_t *group, EVENTS) {
  size_t grid[] = {1, 1, 1}, block[] = {1, 1, 1};
  for (cl_uint d = 0; items && d < rank && d < 3; d++) {
    if (group && group[d]) block[d] = group[d];
    grid[d] = items[d] / block[d];
  }
  char name[1024] = "";
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  FORWARD(clEnqueueNDRangeKernel, SHAPE(name, grid, block), queue, kernel, rank, offsets, items, group, waits, awaited,
          event);
}

cl_int clFinish(cl_command_queue queue) { FORWARD(clFinish, "", queue); }

cl_int clReleaseKernel(cl_kernel kernel) { FORWARD(clReleaseKernel, "", kernel); }

cl_int clReleaseProgram(cl_program program) { FORWARD(clReleaseProgram, "", program); }

cl_int clReleaseCommandQueue(cl_command_queue queue) { FORWARD(clReleaseCommandQueue, "", queue); }

cl_int clReleaseContext(cl_context context) { FORWARD(clReleaseContext, "", context); }
