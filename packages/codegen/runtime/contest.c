// Whether a call of a `hybrid` build goes to the device, which is version 1 of a measured choice of its own.
//
// Starting the driver and compiling a nest's kernels are paid once, and nobody knows how many calls will follow. So, as
// in the ski-rental problem, each is put off until the savings that were passed up by then would have paid for it.
#include "choice.h"
#include "device.h"

uint64_t hedron_choice_begin(Site *, uint64_t forecast, uint64_t work, uint64_t first, uint64_t second, uint64_t third);

static const int64_t cycles_to_start = 1000000000, cycles_to_load = 300000000;

/// The device must be predicted to gain a quarter.
static int64_t saving(int64_t on_cpu, int64_t on_device) { return on_cpu - on_device - on_device / 4; }

static bool is_paid(int64_t *forgone, int64_t saved, int64_t price) {
  return saved > 0 && __atomic_add_fetch(forgone, saved, __ATOMIC_RELAXED) >= price;
}

static uint64_t cost_of(uint64_t cycles, uint64_t work) {
  int64_t cost = steps_of(cycles) - steps_of(work) + cost_of_one_cycle, greatest = (1 << cost_bits) - 1;
  return cost < 1 ? 1 : cost > greatest ? greatest : cost;
}

/// Gives a ticket. Without a site nothing is timed. `lengths` has the work, and then three lengths.
uint64_t hedron_contest_begin(const Driver *driver, Program *program, Site *site, int64_t on_cpu, int64_t overhead,
                              int64_t throughput, const uint64_t *lengths) {
  Device *device = driver->device;
  bool is_open = __atomic_load_n(&device->is_tried, __ATOMIC_ACQUIRE);
  if (!is_open && !is_paid(&device->forgone, saving(on_cpu, overhead + throughput), cycles_to_start + cycles_to_load)) return 0;
  // The caller then finds the obstacle, and names it.
  if (hedron_device_open(driver) != fine) return 1;
  int64_t on_device;
  if (__builtin_mul_overflow(throughput / 16 + 1, device->slowness, &on_device) || on_device > INT64_MAX / 4) return 0;
  on_device += overhead;
  int64_t saved = saving(on_cpu, on_device);
  if (!GET(program->module)) return saved > 0 && (!is_open || is_paid(&program->forgone, saved, cycles_to_load));
  if (!site) return saved > 0;
  uint64_t forecast = cost_of(on_cpu, lengths[0]) | cost_of(on_device, lengths[0]) << cost_bits;
  forecast |= (uint64_t)(saved > 0) << most_versions * cost_bits;
  return hedron_choice_begin(site, forecast, lengths[0], lengths[1], lengths[2], lengths[3]);
}
