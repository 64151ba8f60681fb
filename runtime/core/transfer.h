/* Copies between the host and a device with separate memory. */
#ifndef ACCGO_TRANSFER_H
#define ACCGO_TRANSFER_H

#include "entry.h"
#include "events.h"
#include "plan.h"

/* The kind is OPERATION_UPLOAD or OPERATION_DOWNLOAD. */

/* Copies bytes as they are. */
void transfer_bytes(const struct action *action, enum operation_kind kind, const struct data_event *data);

/* Copies the part of a span from host to end, which lies in one entry. Attached pointers keep their values on both
 * sides. It needs the device's lock. */
void transfer_span(const struct action *action, enum operation_kind kind, const struct span *span, struct entry *entry,
                   char *host, char *end);

/* Sets the before of a span that lies in one entry, so that its download will store only what changes from now on. */
void remember_contents(const struct action *action, struct span *span, const struct entry *entry);

#endif
