/* The file that ACCGO_SUPPRESSIONS names. docs/checking.md has its format. */
#ifndef ACCGO_CHECK_SUPPRESSIONS_H
#define ACCGO_CHECK_SUPPRESSIONS_H

#include "kinds.h"
#include "locations.h"

/* Stops the program if the file cannot be read, or has a bad line. */
void suppressions_load(void);

/* construct_function holds the construct that is running, and is null on the host. */
bool is_suppressed(enum fault_kind kind, const struct location *location, const char *construct_function);

#endif
