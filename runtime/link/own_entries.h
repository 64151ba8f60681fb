/* This copy of the runtime, as the copies that elect it see it. */
#ifndef ACCGO_OWN_ENTRIES_H
#define ACCGO_OWN_ENTRIES_H

#include "../core/entry_points.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
struct entry_table {
#define ENTRY(result, name, parameters, arguments) result(*name) parameters;
#define ROUTINE ENTRY
#define ALIAS(name, routine)
#include "../core/entry_points.def"
};
/* NOLINTEND(bugprone-macro-parentheses) */

extern const struct entry_table own_entries;

#endif
