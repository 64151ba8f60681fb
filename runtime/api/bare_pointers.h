/* In exit data and update, a pointer with no section stands for the mapping that it points into, unless the program has
 * mapped the pointer itself. These replace such spans in a plan. */
#ifndef ACCGO_BARE_POINTERS_H
#define ACCGO_BARE_POINTERS_H

#include "../core/device.h"
#include "../core/plan.h"

void resolve_pointers_to_unmap(struct device *device, struct plan *plan);
void resolve_pointers_to_update(const struct action *action, struct plan *plan);

#endif
