/* acc_malloc and captured copies, for the devices that share the host's memory. */
#ifndef ACCGO_HOST_MEMORY_H
#define ACCGO_HOST_MEMORY_H

#include "../core/driver.h"

void *host_allocate(const struct action *action, size_t size, const void *align_like);
bool host_release(struct device *device, void *memory);
size_t host_total_memory(struct device *device);
size_t host_used_memory(struct device *device);
bool host_owns(struct device *device, const void *address);

/* Carries out any operation but OPERATION_AWAIT, at once. */
void host_perform(const struct operation *operation);
void host_submit(const struct action *action, const struct operation *operation);

#endif
