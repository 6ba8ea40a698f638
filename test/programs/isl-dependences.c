/*
 * Compares dependences with isl's. Each case is seven lines of isl's notation: the reads, the writes and the schedule,
 * and then the claimed flow, anti and output dependences and last writers. It prints one verdict for each claim.
 */
#include <isl/ctx.h>
#include <isl/flow.h>
#include <isl/union_map.h>
#include <stdio.h>

static isl_union_map *next_relation(isl_ctx *context) {
  static char *line;
  static size_t capacity;
  return getline(&line, &capacity, stdin) > 0 ? isl_union_map_read_from_str(context, line) : NULL;
}

/* A source that is only possible hides no earlier one, which gives memory-based dependences. */
static isl_union_map *dependences(isl_union_map *sources, isl_union_map *sinks, isl_union_map *schedule, int nearest) {
  isl_union_access_info *accesses = isl_union_access_info_from_sink(isl_union_map_copy(sinks));
  accesses = nearest ? isl_union_access_info_set_must_source(accesses, isl_union_map_copy(sources))
                     : isl_union_access_info_set_may_source(accesses, isl_union_map_copy(sources));
  accesses = isl_union_access_info_set_schedule_map(accesses, isl_union_map_copy(schedule));
  return isl_union_flow_get_may_dependence(isl_union_access_info_compute_flow(accesses));
}

int main(void) {
  isl_ctx *context = isl_ctx_alloc();
  for (isl_union_map *reads; (reads = next_relation(context));) {
    isl_union_map *writes = next_relation(context), *schedule = next_relation(context);
    isl_union_map *sources[] = {writes, reads, writes, writes}, *sinks[] = {reads, writes, writes, reads};
    for (int kind = 0; kind < 4; kind++) {
      isl_union_map *expected = dependences(sources[kind], sinks[kind], schedule, kind == 3);
      isl_bool same = isl_union_map_is_equal(expected, next_relation(context));
      if (same == isl_bool_error) return 1;
      puts(same ? "equal" : isl_union_map_to_str(expected));
    }
  }
  return !feof(stdin);
}
