/* The actions of data clauses (section 2.7.2) on a device with separate memory. Each function takes the device's lock,
 * and does nothing with an empty plan. If the action is batched, the caller must complete it. */
#ifndef ACCGO_MAPPING_H
#define ACCGO_MAPPING_H

#include "device.h"
#include "plan.h"

/* Records in each span what was done with it. */
void map_enter(const struct action *action, struct plan *plan);

/* A span with ACCGO_HOLD must have been through map_enter, and that is undone. */
void map_exit(const struct action *action, struct plan *plan);

void map_update(const struct action *action, struct plan *plan);

#endif
