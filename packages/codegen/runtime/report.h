#pragma once

/// As `printf`, on standard error and without a buffer.
void hedron_report_print(const char *format, ...);
_Noreturn void hedron_report_abort(void);
