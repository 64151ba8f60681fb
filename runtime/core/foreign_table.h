/* A table of present data that another runtime keeps and changes, as libomptarget does for OpenMP.
 *
 * That table counts the references, and decides when data is copied and removed. The device's own table becomes a cache
 * of it, for names, attachments and reverse lookups. Data that the other table cannot express stays OWNER_LOCAL, and is
 * only associated with it. These functions need the device's lock. */
#ifndef ACCGO_FOREIGN_TABLE_H
#define ACCGO_FOREIGN_TABLE_H

#include "entry.h"
#include "plan.h"

struct foreign_table {
  /* Makes the entries in a range agree with the other table. */
  void (*refresh)(struct device *device, const void *host, size_t size);
  /* An entry of the section that was mapped through a pointer with a lower bound above 0, as in p[10:n]; or null. */
  struct entry *(*find_section)(struct device *device, const void *base);

  /* Adds a reference to a span. An absent one gets an entry. */
  void (*enter)(const struct action *action, const struct span *span);
  /* Drops a reference to each of a plan's spans, and zeroes the counters of the entries that are gone. */
  void (*exit)(const struct action *action, const struct plan *plan);
  /* Copies part of a span to or from the device. */
  void (*update)(const struct action *action, enum operation_kind kind, const struct span *part);

  /* Tells the other table of a new entry that is OWNER_LOCAL. */
  void (*associate)(const struct action *action, const struct entry *entry);
  /* Tells it that an entry, whoever owns it, has been removed. */
  void (*removed)(const struct action *action, const struct entry *entry);
};

static inline void present_refresh(struct device *device, const void *host, size_t size) {
  if (device->driver->foreign_table)
    device->driver->foreign_table->refresh(device, host, size);
}

#endif
