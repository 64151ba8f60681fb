/* Heap memory that the host and the device both use, under -gpu=managed. */
#ifndef ACCGO_MANAGED_H
#define ACCGO_MANAGED_H

#include "base.h"

/* Whether an address is in such memory, or just past it. Data clauses leave it alone. */
bool is_managed(const void *address);

#endif
