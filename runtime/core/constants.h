/* Constant tables of pointers. Each device with its own memory gets a lasting copy of these, and of the constants that
 * they lead to, in which the pointers are device addresses. A pointer to a variable follows that variable's copy. */
#ifndef ACCGO_CONSTANTS_H
#define ACCGO_CONSTANTS_H

#include "device.h"

/* Gives the device the copies that it lacks. It needs the device's lock, as do the next two. */
void constants_load(const struct action *action);

/* Before a launch, aims the tables' pointers at wherever their targets now are. That includes the copies of tables that
 * clauses have made. */
void constants_update(const struct action *action);

/* Releases the device's copies of a module's constants, or with null those of all modules. No work may be queued. */
void constants_unload(struct device *device, const struct accgo_module *module);

/* Whether regions on a device may come by pointers from such tables. */
bool constants_are_copied(const struct device *device);

/* The address of some bytes in a lasting copy, or null. It needs no lock. */
void *constant_memory(const struct device *device, const void *host, size_t size);

/* The reverse, for a pointer that a region has copied out of a table. */
void *constant_host_at(const struct device *device, const void *memory);

/* Forgets a module that is being unloaded. */
void constants_unregister(const struct accgo_module *module);

#endif
