/* The host device: regions run on the thread that meets them. */
#include "cpu.h"
#include "host_memory.h"

static const char *describe_host(struct device *device) {
  (void)device;
  return "host thread";
}

const struct driver host_driver = {
    .kind = ACCGO_HOST,
    .type = acc_device_host,
    .name = "host",
    .vendor = "accgo",
    .max_devices = 1,
    .describe = describe_host,
    .allocate = host_allocate,
    .release = host_release,
    .total_memory = host_total_memory,
    .used_memory = host_used_memory,
    .owns = host_owns,
    .submit = host_submit,
    .shares_memory = true,
};
