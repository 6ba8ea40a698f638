/*
 * Compares results on sets with isl's. Each case is four lines: an operation, and in isl's notation two operands and
 * the claimed result. It prints "equal" or isl's own result. A truth value is the universe or the empty set.
 */
#include <isl/ctx.h>
#include <isl/set.h>
#include <stdio.h>
#include <string.h>

static isl_set *next_set(isl_ctx *context) {
  static char *line;
  static size_t capacity;
  return getline(&line, &capacity, stdin) > 0 ? isl_set_read_from_str(context, line) : NULL;
}

static isl_set *truth(isl_bool value, isl_set *like) {
  if (value == isl_bool_error) return NULL;
  return value ? isl_set_universe(isl_set_get_space(like)) : isl_set_empty(isl_set_get_space(like));
}

static isl_set *apply(const char *operation, isl_set *a, isl_set *b) {
  if (!strcmp(operation, "same")) return a;
  if (!strcmp(operation, "intersect")) return isl_set_intersect(a, b);
  if (!strcmp(operation, "union")) return isl_set_union(a, b);
  if (!strcmp(operation, "subtract")) return isl_set_subtract(a, b);
  if (!strcmp(operation, "project")) return isl_set_eliminate(a, isl_dim_set, 1, 1);
  if (!strcmp(operation, "lexmin")) return isl_set_lexmin(a);
  if (!strcmp(operation, "lexmax")) return isl_set_lexmax(a);
  if (!strcmp(operation, "empty")) return truth(isl_set_is_empty(a), a);
  if (!strcmp(operation, "subset")) return truth(isl_set_is_subset(a, b), a);
  return NULL;
}

int main(void) {
  isl_ctx *context = isl_ctx_alloc();
  for (char operation[16]; scanf("%15s ", operation) == 1;) {
    isl_set *a = next_set(context), *b = next_set(context), *claimed = next_set(context);
    isl_set *expected = apply(operation, a, b);
    isl_bool same = isl_set_is_equal(expected, claimed);
    if (same == isl_bool_error) return 1;
    puts(same ? "equal" : isl_set_to_str(expected));
  }
  return !feof(stdin);
}
