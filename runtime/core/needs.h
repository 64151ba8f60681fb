/* What the program's modules have asked for with accgo1_require. */
#ifndef ACCGO_NEEDS_H
#define ACCGO_NEEDS_H

#include "device.h"

extern _Atomic int64_t program_features;

static inline bool program_needs(int64_t feature) {
  return atomic_load_explicit(&program_features, memory_order_relaxed) & feature;
}

/* Whether data clauses can have any effect on a device. */
static inline bool maps_data(const struct device *device) {
  return has_separate_memory(device) || program_needs(ACCGO_CAPTURES);
}

/* Whether a device can use the host's memory at an address as it is. Null stands for any device with memory of its
 * own. */
bool device_shares(const struct device *device, const void *address);

#endif
