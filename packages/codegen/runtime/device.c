// One call of a nest on a device. Nothing here touches the program's arrays: the caller copies from and to staging
// memory, and commits the results only if `hedron_device_end` finds that all went well. After a failure the other
// functions do nothing, so the caller need not test each.
#include "device.h"
#include "errno.h"
#include "float-state.h"

/// Weak, since an older C library has them in libdl.
__attribute__((weak)) void *dlopen(const char *name, int mode), *dlsym(void *library, const char *name);
__attribute__((weak)) int pthread_setcancelstate(int state, int *before);
__attribute__((visibility("hidden"))) extern char __dso_handle;
int __cxa_atexit(void (*action)(void *), void *argument, void *library);
int madvise(void *address, size_t bytes, int advice);
int clock_gettime(int clock, long time[2]);
long sysconf(int name), getauxval(unsigned long type);
bool hedron_fork_allows_threads(void);

/// `device/runtime-calls.ts` reserves the room.
typedef struct {
  const Driver *driver;
  Program *program;
  Status status;
  bool is_entered, is_first;
  int errno_before, cancelling_before;
  FloatState floats;
  uint64_t launches, allocations;
  Handle memory[];
} Call;
_Static_assert(sizeof(Call) <= 72, "the room for a call");

/// A queue of launches takes the driver's memory.
enum { most_queued = 4096 };

uint64_t hedron_device_bind(const char *library, const char *names, void **functions, uint64_t count) {
  enum { bind_now = 2, loader_address = 7 };
  // A static program has no loader. In it the driver would bring a second C library, which does not work.
  void *found = dlopen && dlsym && getauxval(loader_address) ? dlopen(library, bind_now) : NULL;
  for (uint64_t at = 0; found && at < count; at++) {
    if (!(functions[at] = dlsym(found, names))) return false;
    while (*names++) {}
  }
  return found != NULL;
}

/// To nearest, with subnormal numbers and no traps.
static bool has_usual_modes(void) {
#ifdef __x86_64__
  enum { all_masked = 0x1f80 };
  return (uint32_t)float_state().modes == all_masked;
#else
  return float_state().modes == 0;
#endif
}

/// Until `give_back`, what the driver may change of the thread is noted in the call, and the thread cannot be cancelled.
static bool take(Device *device, Call *call) {
  enum { disabled = 1 };
  if (__atomic_exchange_n(&device->is_in_use, true, __ATOMIC_ACQUIRE)) return false;
  call->errno_before = errno, call->floats = float_state();
  if (pthread_setcancelstate) pthread_setcancelstate(disabled, &call->cancelling_before);
  return true;
}

static uint64_t give_back(Device *device, Call *call, Status status) {
  set_float_state(call->floats.modes, call->floats.flags);
  errno = call->errno_before;
  __atomic_store_n(&device->is_in_use, false, __ATOMIC_RELEASE);
  if (pthread_setcancelstate) pthread_setcancelstate(call->cancelling_before, &call->cancelling_before);
  return status;
}

static void close_device(void *device) { SET(((Device *)device)->is_closed, true); }

/// Follows each first use, in which the driver may have set up more of itself. Actions at exit run in reverse order, so
/// this one precedes the driver's own.
static void after_first_use(Device *device) {
  hedron_shield_restore_handlers(&device->shield);
  __cxa_atexit(close_device, device, &__dso_handle);
}

static bool is_tried(Device *device) { return __atomic_load_n(&device->is_tried, __ATOMIC_ACQUIRE); }

/// What is known without asking the driver. A driver has threads, which a forked child lacks.
uint64_t hedron_device_obstacle(const Driver *driver, Program *program) {
  if (is_tried(driver->device) && driver->device->status != fine) return driver->device->status;
  if (GET(driver->device->is_closed)) return exiting;
  if (GET(program->has_failed)) return driver_failed;
  if (!has_usual_modes()) return other_float_modes;
  bool is_inherited = is_tried(driver->device) && driver->device->process != this_process();
  return is_inherited || !hedron_fork_allows_threads() ? forked : fine;
}

SELDOM uint64_t hedron_device_open(const Driver *driver) {
  Device *device = driver->device;
  Call call;
  if (is_tried(device)) return device->status;
  if (!take(device, &call)) return busy;
  if (device->is_tried) return give_back(device, &call, device->status);
  hedron_shield_note_handlers(&device->shield);
  uint64_t mask = hedron_shield_block_signals();
  Status status = driver->bind();
  if (status == fine) status = hedron_shield_is_loader_free(&device->shield) ? driver->open() : loading;
  if (status != loading) after_first_use(device);
  hedron_shield_restore_mask(mask);
  device->status = status, device->process = this_process();
  __atomic_store_n(&device->is_tried, status != loading, __ATOMIC_RELEASE);
  return give_back(device, &call, status);
}

/// Whether the bytes can be read without a fault. Linux before 5.14 cannot tell, and says no.
SELDOM uint64_t hedron_device_can_read(uint64_t start, uint64_t bytes) {
  enum { page_size = 30, populate_for_reading = 22 };
  int errno_before = errno;
  uint64_t lead = start % sysconf(page_size);
  bool can = bytes == 0 || madvise((void *)(start - lead), bytes + lead, populate_for_reading) == 0;
  errno = errno_before;
  return can;
}

#define STEP(action) (call->status = call->status == fine ? call->driver->action : call->status)

/// `names` are those of the program's kernels, each ending in a zero byte, and then an empty one.
SELDOM uint64_t hedron_device_begin(Call *call, const Driver *driver, Program *program, const void *image,
                                    uint64_t bytes, const char *names) {
  Status status = hedron_device_open(driver);
  if (status != fine) return status;
  Device *device = driver->device;
  if (!take(device, call)) return busy;
  call->driver = driver, call->program = program, call->is_first = !program->module;
  if (call->is_first && !hedron_shield_is_loader_free(&device->shield)) return give_back(device, call, loading);
  call->launches = call->allocations = 0;
  call->status = driver->enter();
  call->is_entered = call->status == fine;
  if (!call->is_first) return fine;
  hedron_shield_note_handlers(&device->shield);
  uint64_t mask = hedron_shield_block_signals();
  Handle module = 0;
  STEP(load(&module, image, bytes));
  for (Handle *kernel = program->kernels; *names; kernel++) {
    STEP(find(kernel, module, names));
    while (*names++) {}
  }
  hedron_shield_restore_handlers(&device->shield);
  hedron_shield_restore_mask(mask);
  if (call->status == fine) SET(program->module, module);
  return fine;
}

uint64_t hedron_device_status(Call *call) { return call->status; }

SELDOM uint64_t hedron_device_allocate(Call *call, uint64_t bytes) {
  Handle *memory = &call->memory[call->allocations];
  if (STEP(allocate(memory, bytes ? bytes : 1)) != fine) return 0;
  call->allocations++;
  return *memory;
}

/// The staging memory has the layout of the device's.
SELDOM void hedron_device_send(Call *call, Handle memory, const char *staged, uint64_t offset, uint64_t bytes) {
  if (bytes) STEP(send(memory, offset, staged + offset, bytes));
}

SELDOM void hedron_device_fetch(Call *call, Handle memory, char *staged, uint64_t offset, uint64_t bytes) {
  if (bytes) STEP(fetch(memory, offset, staged + offset, bytes));
}

void hedron_device_launch(Call *call, uint64_t kernel, const uint64_t *shape, const uint64_t *words, uint64_t count) {
  STEP(launch(call->program->kernels[kernel], shape, words, count));
  if (++call->launches % most_queued == 0) STEP(wait());
}

/// In microseconds, once the device has done all that it was given.
SELDOM uint64_t hedron_device_time(Call *call) {
  enum { monotonic = 1 };
  long time[2];
  STEP(wait());
  clock_gettime(monotonic, time);
  return time[0] * 1000000 + time[1] / 1000;
}

/// Null if it is not open.
const char *hedron_device_name(const Driver *driver) {
  return is_tried(driver->device) && driver->device->status == fine ? driver->device->name : NULL;
}

static void note(Call *call, Status status) {
  if (call->status == fine) call->status = status;
}

/// Follows each `hedron_device_begin` that gave `fine`.
SELDOM uint64_t hedron_device_end(Call *call) {
  const Driver *driver = call->driver;
  if (call->is_entered) {
    note(call, driver->wait());
    for (uint64_t at = 0; at < call->allocations; at++) note(call, driver->release(call->memory[at]));
    note(call, driver->leave());
  }
  if (call->status == driver_failed) SET(call->program->has_failed, true);
  if (call->is_first) after_first_use(driver->device);
  return give_back(driver->device, call, call->status);
}
