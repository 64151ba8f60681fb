/* The runtime's entry points. They are weak, so that copies of different releases link together, and bind within their
 * own library, so that libgomp's cannot replace them. Each passes its call on to the copy that was elected. */
#include "election.h"

static _Atomic(const struct entry_table *) elected_entries;

static const struct entry_table *entries(void) {
  const struct entry_table *table = atomic_load_explicit(&elected_entries, memory_order_acquire);
  if (__builtin_expect(!table, 0)) {
    table = elect_copy();
    atomic_store_explicit(&elected_entries, table, memory_order_release);
  }
  return table;
}

/* The table's type does not say that accgo1_bad_value never returns. */
#pragma GCC diagnostic ignored "-Winvalid-noreturn"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define THUNK(scope, result, name, parameters, arguments)                                                              \
  __attribute__((weak, visibility(scope))) result name parameters { return entries()->name arguments; }
#define ENTRY(...) THUNK("hidden", __VA_ARGS__)
#define ROUTINE(...) THUNK("protected", __VA_ARGS__)
#define ALIAS(name, routine) __attribute__((weak, visibility("protected"), alias(#routine))) __typeof__(routine) name;
#include "../core/entry_points.def"
/* NOLINTEND(bugprone-macro-parentheses) */
