// What -hedron-trace says about the measured choice: for each class of sizes, the version that leads, and why.
#include "choice.h"
#include "report.h"

/// The latest call of each class. `emit/choice.ts` reserves 128 bytes.
typedef struct {
  uint64_t work, lengths[length_count];
} Call;

void hedron_sizes_note(Site *site, Call calls[class_count], uint64_t work, uint64_t first, uint64_t second,
                       uint64_t third) {
  for (int at = 0; at < class_count; at++) {
    if (GET(site->classes[at].tag) != tag_of(first, second, third)) continue;
    SET(calls[at].work, work);
    SET(calls[at].lengths[0], first);
    SET(calls[at].lengths[1], second);
    SET(calls[at].lengths[2], third);
  }
}

/// Both lists are texts that follow each other, each with its final zero. An empty one ends the list.
static const char *entry_of(const char *list, int index) {
  for (; index > 0 && *list; index--)
    while (*list++) {}
  return list;
}

void hedron_sizes_report(Site *site, Call calls[class_count], const char *lengths, const char *versions) {
  for (int at = 0; at < class_count; at++) {
    Class *class = &site->classes[at];
    if (GET(class->tag) == 0) continue;
    hedron_report_print("hedron:   %s", *lengths ? "at" : "at its only size");
    for (int length = 0; *entry_of(lengths, length); length++) {
      long long value = GET(calls[at].lengths[length]);
      hedron_report_print("%s %s = %lld", length > 0 ? "," : "", entry_of(lengths, length), value);
    }
    hedron_report_print(" it chose %s; cycles a call:", entry_of(versions, GET(class->leader)));
    for (int version = 0; *entry_of(versions, version); version++) {
      long long cycles = cycles_of(GET(class->cost[version]), steps_of(GET(calls[at].work)));
      const char *source = GET(class->bursts[version]) ? "measured" : "predicted";
      hedron_report_print("%s %s %lld %s", version > 0 ? "," : "", entry_of(versions, version), cycles, source);
    }
    hedron_report_print("\n");
  }
}
