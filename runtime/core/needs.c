#include "needs.h"
#include "entry_points.h"
#include "managed.h"

_Atomic int64_t program_features;

void rt_accgo1_require(int64_t features) { program_features |= features; }

bool device_shares(const struct device *device, const void *address) {
  if (device && !has_separate_memory(device))
    return true;
  bool is_foreign = device && device->driver->foreign_table;
  return (program_needs(ACCGO_UNIFIED) && !is_foreign) || is_managed(address);
}
