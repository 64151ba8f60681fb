/* Decides which faults get a report. Faults that one edit would cure have one cause. The first of them is reported, and
 * the lines of the others are listed at exit. */
#ifndef ACCGO_CHECK_CAUSES_H
#define ACCGO_CHECK_CAUSES_H

#include "faults.h"
#include "kinds.h"

/* What a fault is due to. Two of one kind have the same cause if the first three fields are equal. */
struct origin {
  location_t place; /* of the directive or loop that is at fault */
  const char *name; /* of the variable, interned */
  uintptr_t object; /* an address or a queue number, where those two do not say enough */
  /* When the write or the async operation was. The update or wait that a reported fault lacks cures only the faults
   * that stem from before it. It is 0 if a fix holds for all time. */
  timestamp_t since;
};

/* Records a fault, and returns whether it needs a report: it is no repeat, is not suppressed, and has a new cause. */
bool cause_is_new(enum fault_kind kind, const struct access_info *access, struct origin origin);

/* Whether the last fault at a location was of a kind. */
bool was_claimed(enum fault_kind kind, location_t location);

/* Keeps the other access of a race from being reported too, if this one has been reported or suppressed. */
void claim_other_access(const struct access_info *access, location_t other);

/* For the child of a fork, which is not to fail for its parent's reports. */
void causes_forget(void);

#endif
