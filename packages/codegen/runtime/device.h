// What `device.c` asks of a driver. `cuda.c` and `opencl.c` each fill in one.
#pragma once
#include "relaxed.h"
#include "shield.h"

/// Why a call stays on the CPU. `device/runtime-calls.ts` words these, in the same order.
typedef enum {
  fine,
  no_driver,
  no_device,
  unlike_cpu,
  other_float_modes,
  forked,
  busy,
  loading,
  exiting,
  out_of_memory,
  driver_failed,
} Status;

/// The address of device memory, or the driver's name for a buffer, a module or a kernel.
typedef uint64_t Handle;

/// The kernels of one nest. `device/runtime-calls.ts` makes one, of zeros, with room for the kernels.
typedef struct {
  Handle module;
  /// Set once the driver has failed on it, after which it is not tried again.
  uint64_t has_failed;
  /// The cycles that `contest.c` would have saved by now if it were loaded.
  int64_t forgone;
  Handle kernels[];
} Program;
_Static_assert(sizeof(Program) == 24, "the room for a program");

typedef struct {
  /// How many sixteenths of the time of the cost model's device this one takes for its work.
  uint32_t slowness;
  /// What came of opening it, if `is_tried`.
  Status status;
  bool is_tried, is_in_use;
  /// Empty until it is open.
  char name[96];
  /// The one that opened it.
  long process;
  /// The program or the library is ending, and the driver may be gone.
  bool is_closed;
  Shield shield;
  /// The cycles that all nests would have saved by now if it were open.
  int64_t forgone;
} Device;

/// Only the thread that holds `is_in_use` calls these. All after `open` run between `enter` and `leave`.
typedef struct {
  Device *device;
  /// Finds the library.
  Status (*bind)(void);
  Status (*open)(void);
  Status (*enter)(void);
  Status (*leave)(void);
  Status (*load)(Handle *module, const void *image, uint64_t bytes);
  Status (*find)(Handle *kernel, Handle module, const char *name);
  Status (*allocate)(Handle *memory, uint64_t bytes);
  Status (*release)(Handle memory);
  Status (*send)(Handle memory, uint64_t offset, const void *from, uint64_t bytes);
  Status (*fetch)(Handle memory, uint64_t offset, void *to, uint64_t bytes);
  /// `shape` has the blocks along x, y and z, and then the threads of one.
  Status (*launch)(Handle kernel, const uint64_t *shape, const uint64_t *words, uint64_t count);
  Status (*wait)(void);
} Driver;

enum { most_words = 120 };

/// Gives the status of opening the device, which happens once. `busy` if another thread has it.
uint64_t hedron_device_open(const Driver *driver);

/// Finds the functions, whose names each end in a zero byte, in the library. False if it or any of them is missing.
uint64_t hedron_device_bind(const char *library, const char *names, void **functions, uint64_t count);

/// From the device's double-precision lanes and its clock. The model's does 250,000 operations in a microsecond.
static inline uint32_t slowness_of(uint64_t lanes, uint64_t megahertz) {
  uint64_t slowness = 16 * 250000 / (lanes * megahertz + 1);
  // Memory limits most kernels, and does not grow with the lanes.
  return slowness < 8 ? 8 : slowness;
}
