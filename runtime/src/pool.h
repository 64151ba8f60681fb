/* The threads that run gangs. */
#ifndef ACCGO_POOL_H
#define ACCGO_POOL_H

#include "base.h"

/* How many processors the affinity mask and the cgroup's quota let the process keep busy. */
int usable_cores(void);

/* For the child of a fork, which has none of them. */
void pool_forget_threads(void);

#endif
