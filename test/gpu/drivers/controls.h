// What the stand-in for CUDA and the shim before OpenCL share: planted failures, a cap on memory, and the log.
// `support/controls.ts` describes the variables, and reads the log, which has one JSON object on each line.
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t loading_process;
static _Atomic uint64_t live_allocations, live_bytes, pushed_contexts;

#define FORMAT(...) format((char[4096]){0}, __VA_ARGS__)

__attribute__((format(printf, 2, 3))) static char *format(char *text, const char *pattern, ...) {
  va_list values;
  va_start(values, pattern);
  vsnprintf(text, 4096, pattern, values);
  va_end(values);
  return text;
}

static void write_file(const char *path, int mode, const void *bytes, size_t size) {
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
  if (file < 0 || write(file, bytes, size) != (ssize_t)size) perror(path), abort();
  close(file);
}

static void log_line(const char *line) {
  const char *path = getenv("HEDRON_DRIVER_LOG");
  if (path) write_file(path, O_APPEND, line, strlen(line));
}

// Reports a misuse of the driver. A program may well hide the status by falling back on the CPU.
static int complain(int status, const char *message) {
  dprintf(STDERR_FILENO, "test driver: %s\n", message);
  char *plain = FORMAT("%.4000s", message);
  for (char *at = plain; *at; at++)
    if (*at == '"' || *at == '\\' || *at < ' ') *at = ' ';
  log_line(FORMAT("{\"error\":\"%s\"}\n", plain));
  return status;
}

// The status with which call number `nth` of this function is to fail, or 0.
static int planted_status(const char *name, long nth, int usual) {
  const char *rest = getenv("HEDRON_DRIVER_FAIL");
  while (rest && *rest) {
    char function[64];
    long chosen;
    int status = usual;
    if (sscanf(rest, "%63[^:,]:%ld:%d", function, &chosen, &status) < 2) {
      complain(0, "HEDRON_DRIVER_FAIL must be a list of FUNCTION:N or FUNCTION:N:STATUS");
      abort();
    }
    if (chosen == nth && strcmp(function, name) == 0) return status;
    rest += strcspn(rest, ",");
    rest += *rest == ',';
  }
  return 0;
}

// `details` are further members of the log's object, each after a comma.
static int finish_call(const char *name, int status, bool planted, const char *details) {
  const char *mark = planted ? "true" : "false";
  log_line(FORMAT("{\"name\":\"%s\",\"status\":%d,\"planted\":%s%s}\n", name, status, mark, details));
  errno = ENOTTY; // Real drivers leave whatever their last system call set.
  return status;
}

#define BYTES(count) FORMAT(",\"bytes\":%zu", (size_t)(count))
#define SHAPE(kernel, grid, block)                                                                                     \
  FORMAT(",\"kernel\":\"%s\",\"grid\":[%zu,%zu,%zu],\"block\":[%zu,%zu,%zu]", kernel, (size_t)grid[0],                 \
         (size_t)grid[1], (size_t)grid[2], (size_t)block[0], (size_t)block[1], (size_t)block[2])

static uint64_t memory_size(void) {
  const char *cap = getenv("HEDRON_DRIVER_MEMORY");
  return cap ? strtoull(cap, NULL, 10) : 4ull << 30;
}

static bool has_room_for(uint64_t bytes) { return bytes <= memory_size() - live_bytes; }

// The pattern is a NaN both as a float and as a double, so that no sum or product swallows it.
static void fill_with_garbage(void *bytes, size_t size) {
  const uint32_t pattern = 0x7ff7a5a5;
  for (size_t at = 0; at + 4 <= size; at += 4) memcpy((char *)bytes + at, &pattern, 4);
  memcpy((char *)bytes + size / 4 * 4, &pattern, size % 4);
}

// FNV-1a.
static unsigned long long hash_of(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t at = 0; at < size; at++) hash = (hash ^ ((const uint8_t *)bytes)[at]) * 0x100000001b3;
  return hash;
}

static void keep_module(const void *code, size_t size, const char *extension) {
  const char *folder = getenv("HEDRON_DRIVER_KEEP");
  if (folder) write_file(FORMAT("%s/%016llx.%s", folder, hash_of(code, size), extension), O_TRUNC, code, size);
}

__attribute__((constructor)) static void note_process(void) { loading_process = getpid(); }

__attribute__((destructor)) static void log_remains(void) {
  if (getpid() != loading_process) return;
  log_line(FORMAT("{\"remains\":{\"allocations\":%lu,\"bytes\":%lu,\"contexts\":%lu}}\n", (uint64_t)live_allocations,
                  (uint64_t)live_bytes, (uint64_t)pushed_contexts));
}
