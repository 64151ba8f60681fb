/* The calls of host code that a thread is in, so that a report can lead back to a caller. */
#ifndef ACCGO_CHECK_CALLS_H
#define ACCGO_CHECK_CALLS_H

#include "order.h"

struct call {
  struct check_site *site;
  timestamp_t start;
};

/* Counts from the innermost call. It is null past the last, or where the stack is too deep. */
const struct call *enclosing_call(size_t index);

/* The innermost call that is in the same function as a location, or null. */
const struct call *call_from(location_t location);

#endif
