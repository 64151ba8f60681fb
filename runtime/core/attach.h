/* Pointers in device memory that point at device memory (section 2.6.8). A pointer is known by its host address. These
 * need the device's lock. */
#ifndef ACCGO_ATTACH_H
#define ACCGO_ATTACH_H

#include "entry.h"

/* Gives the device copy of a pointer a value. Returns false if the pointer is not present. */
bool attach_to(const struct action *action, void **pointer, void *value);

/* Attaches a pointer to wherever its target is. Returns false unless both are present. */
bool attach_pointer(const struct action *action, void **pointer);

/* Undoes one attach, or with immediately all of them. After the last, the device copy gets the host's value back. */
void detach_pointer(const struct action *action, void **pointer, bool immediately);

/* The first attached pointer that overlaps a range, or null. */
char *attachment_first(struct device *device, const char *host, const char *end);

#endif
