/* The host device: regions run on the thread that meets them. */
#include "host_memory.h"

const struct driver host_driver = {
    .kind = ACCGO_HOST,
    .type = acc_device_host,
    .name = "host",
    .description = "host thread",
    .device_count = 1,
    .allocate = host_allocate,
    .release = host_release,
    .total_memory = host_total_memory,
    .used_memory = host_used_memory,
    .shares_memory = true,
};
