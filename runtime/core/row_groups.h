/* Lets the rows of a table share an allocation, where the driver's allocations and copies are slow. They lie evenly
 * spaced in it, so that one strided copy moves them all. Each row is still an entry and a block of its own. */
#ifndef ACCGO_ROW_GROUPS_H
#define ACCGO_ROW_GROUPS_H

#include "device.h"
#include "plan.h"

struct row_group {
  atomic_size_t users; /* blocks, and spans that are being mapped */
  char *memory;
};

/* Gives a group and a place in it to the rows of a sorted plan that are about to be created. It needs the device's
 * lock. */
void row_groups_assign(const struct action *action, struct plan *plan);

/* Takes the groups from the spans again, once their blocks exist. */
void row_groups_unassign(struct device *device, struct plan *plan);

/* The last user releases the memory. */
void row_group_leave(struct device *device, struct row_group *group);

#endif
