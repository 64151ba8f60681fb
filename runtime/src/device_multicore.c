/* The multicore device: gangs run on the pool, in the host's memory. */
#include "host_memory.h"

const struct driver multicore_driver = {
    .kind = ACCGO_MULTICORE,
    .type = acc_device_multicore,
    .name = "multicore",
    .description = "host cores",
    .device_count = 1,
    .allocate = host_allocate,
    .release = host_release,
    .total_memory = host_total_memory,
    .used_memory = host_used_memory,
    .shares_memory = true,
};
