/* Turns the items of a directive into spans (section 2.7.1). Each function fills an empty plan. */
#ifndef ACCGO_ITEMS_H
#define ACCGO_ITEMS_H

#include "device.h"
#include "plan.h"

/* The items to map, sorted. The device is null for a plan that serves every device with its own memory. */
void plan_mapping(struct plan *plan, struct device *device, const struct accgo_directive *directive);

/* The ACCGO_PRIVATE items, each table before its rows. A span includes any holes in its section. */
void plan_snapshots(struct plan *plan, const struct accgo_directive *directive);

/* The data of an update in the order written, without the tables. */
void plan_update(struct plan *plan, struct device *device, const struct accgo_directive *directive);

/* Whether a data clause leaves a span alone, since the device uses the host's memory. It needs the device's lock. */
bool stays_shared(struct device *device, const struct span *span);

#endif
