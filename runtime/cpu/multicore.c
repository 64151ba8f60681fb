/* The multicore device: gangs run on the pool, in the host's memory. */
#include "cpu.h"
#include "host_memory.h"
#include "pool.h"

static const char *describe_multicore(struct device *device) {
  (void)device;
  return "host cores";
}

const struct driver multicore_driver = {
    .kind = ACCGO_MULTICORE,
    .type = acc_device_multicore,
    .name = "multicore",
    .vendor = "accgo",
    .max_devices = 1,
    .describe = describe_multicore,
    .after_fork = pool_forget_threads,
    .allocate = host_allocate,
    .release = host_release,
    .total_memory = host_total_memory,
    .used_memory = host_used_memory,
    .owns = host_owns,
    .submit = host_submit,
    .shares_memory = true,
};
