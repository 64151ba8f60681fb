/* A process may hold several copies of the runtime: one for each release in each of its shared
 * libraries. One of them is elected to serve all. */
#ifndef ACCGO_ELECTION_H
#define ACCGO_ELECTION_H

#include "entry_points.h"

/* Returns the entry points of the copy that serves the process, electing one if need be. */
const struct entry_table *elect_copy(void);

/* dlopen, or null in a static program. */
void *open_library(const char *path, int mode);

#endif
