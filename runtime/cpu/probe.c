/* Tells whether memory can be read, so that a region can look at rows before it needs them. */
#include "../core/device.h"
#include "../core/entry_points.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/readable.h"

static bool is_on_device(const struct execution *execution, const char *start, const char *end) {
  uintptr_t limits[2];
  present_range_at(execution->device, start, execution->timestamp, limits);
  return limits[0] <= (uintptr_t)start && (uintptr_t)end <= limits[1];
}

int64_t rt_accgo1_is_readable(const void *address, int64_t size) {
  const struct execution *execution = this_thread.running;
  if (size <= 0)
    return true;
  if (execution && !device_shares(execution->device, address))
    return is_on_device(execution, address, (const char *)address + size);
  return readable_bytes(address, (size_t)size) == (size_t)size;
}
