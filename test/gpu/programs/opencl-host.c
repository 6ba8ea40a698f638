// Runs the kernel `triple` of a SPIR-V file on 64 doubles, with every call that Hedron's runtime makes.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *library;
static cl_int status;

static void check(const char *name) {
  if (status == CL_SUCCESS) return;
  printf("%s failed with %d\n", name, status);
  exit(1);
}

#define FIND(name) ((__typeof__(name) *)dlsym(library, #name))
#define CALL(name, ...) (status = FIND(name)(__VA_ARGS__), check(#name))
#define CREATE(result, name, ...) (result = FIND(name)(__VA_ARGS__, &status), check(#name))

int main(int argc, char **argv) {
  library = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (!library) return puts("no driver"), 1;
  static char code[1 << 16];
  size_t length = fread(code, 1, sizeof code, fopen(argv[1], "rb"));
  double values[64];
  for (int i = 0; i < 64; i++) values[i] = i / 7.0;

  cl_platform_id platform;
  cl_uint platforms;
  cl_device_id device;
  cl_device_type type;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel kernel;
  cl_mem buffer;
  CALL(clGetPlatformIDs, 1, &platform, &platforms);
  CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  CALL(clGetDeviceInfo, device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL);
  CREATE(queue, clCreateCommandQueueWithProperties, context, device, NULL);
  CREATE(program, clCreateProgramWithIL, context, code, length);
  CALL(clBuildProgram, program, 1, &device, "", NULL, NULL);
  CREATE(kernel, clCreateKernel, program, "triple");
  CREATE(buffer, clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof values, NULL);
  CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  CALL(clSetKernelArg, kernel, 0, sizeof buffer, &buffer);
  CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, (size_t[]){64}, (size_t[]){16}, 0, NULL, NULL);
  CALL(clFinish, queue);
  CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  CALL(clReleaseMemObject, buffer);
  CALL(clReleaseKernel, kernel);
  CALL(clReleaseProgram, program);

  int right = 0;
  for (int i = 0; i < 64; i++) right += values[i] == i / 7.0 * 3;
  printf("%u platform, %s, %d right\n", platforms, type & CL_DEVICE_TYPE_CPU ? "CPU" : "no CPU", right);
}
