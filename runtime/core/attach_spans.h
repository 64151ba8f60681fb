/* The attaching that a directive does, once its data is present. */
#ifndef ACCGO_ATTACH_SPANS_H
#define ACCGO_ATTACH_SPANS_H

#include "device.h"
#include "plan.h"

/* start is the table's clock before the directive. This needs the device's lock. */
void attach_spans(const struct action *action, struct plan *plan, uint64_t start);

#endif
