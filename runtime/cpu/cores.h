/* Counts the processors that the process may use. */
#ifndef ACCGO_CORES_H
#define ACCGO_CORES_H

#include "../core/base.h"

/* How many processors the affinity mask and the cgroup's quota let the process keep busy. */
int usable_cores(void);

#endif
