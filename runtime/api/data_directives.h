/* The entry and exit of a data region, which a compute construct also has. */
#ifndef ACCGO_DATA_DIRECTIVES_H
#define ACCGO_DATA_DIRECTIVES_H

#include "../core/mapping.h"

struct data_region {
  struct action action;
  int64_t counter;                   /* ACCGO_HOLD, or 0 for enter data */
  const struct accgo_launch *launch; /* of a compute construct, or null */
  uint64_t shutdowns; /* the device's count at entry: after another shutdown, the exit has nothing to unmap */
  struct plan plan;
};

/* The first three fields must be set, and the rest zero. */
void data_region_enter(struct data_region *region, const struct accgo_directive *directive);
void data_region_exit(struct data_region *region);

#endif
