/* The functions behind the runtime's symbols: rt_NAME serves NAME. Each is defined in the folder that it belongs to. */
#ifndef ACCGO_ENTRY_POINTS_H
#define ACCGO_ENTRY_POINTS_H

#include "base.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ENTRY(result, name, parameters, arguments) result rt_##name parameters;
#define ROUTINE ENTRY
#define ALIAS(name, routine)
#include "entry_points.def"
/* NOLINTEND(bugprone-macro-parentheses) */

/* The site of a call to the library routine that the enclosing rt_ function serves. */
#define THIS_ROUTINE (&(struct accgo_site){.name = &__func__[sizeof "rt_" - 1]})

#endif
