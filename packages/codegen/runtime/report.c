// What -hedron-trace and -hedron-verify have the program say.
#include "report.h"
#include "runtime.h"
#include <stdarg.h>

int vdprintf(int descriptor, const char *format, va_list);
_Noreturn void abort(void);

void hedron_report_print(const char *format, ...) {
  enum { standard_error = 2 };
  va_list operands;
  va_start(operands, format);
  vdprintf(standard_error, format, operands);
  va_end(operands);
}

void hedron_report_abort(void) { abort(); }

/// Other threads may still be counting.
static long long count_in(const int64_t *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }

void hedron_report_runs(const char *nest, const int64_t *new_code, const int64_t *fallback) {
  hedron_report_print("hedron: %s new=%lld fallback=%lld\n", nest, count_in(new_code), count_in(fallback));
}

void hedron_report_calls(const char *fate, const int64_t *calls) {
  if (count_in(calls)) hedron_report_print("hedron:   %lld %s\n", count_in(calls), fate);
}
