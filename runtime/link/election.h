/* A process may hold several copies of the runtime: one for each release in each of its shared libraries. One of them
 * is elected to serve all. */
#ifndef ACCGO_ELECTION_H
#define ACCGO_ELECTION_H

#include "own_entries.h"

/* Returns the entry points of the copy that serves the process, electing one if need be. */
const struct entry_table *elect_copy(void);

#endif
