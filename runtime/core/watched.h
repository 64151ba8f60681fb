/* A region may copy an implicitly attached pointer, or one from a constant table, to any place in watched data. Such
 * pointers are known by their values. The host gets its own addresses for them, and the device gets its own back. */
#ifndef ACCGO_WATCHED_H
#define ACCGO_WATCHED_H

#include "device.h"
#include "entry.h"

/* These follow the submission of a copy of some of an entry's bytes. They need the device's lock. */
void watched_after_download(const struct action *action, struct entry *entry, char *host, size_t size);
void watched_after_upload(const struct action *action, const struct entry *entry, char *host, size_t size);

#endif
