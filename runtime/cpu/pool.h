/* The threads that run gangs. */
#ifndef ACCGO_POOL_H
#define ACCGO_POOL_H

#include "../core/base.h"

/* For the child of a fork, which has none of them. */
void pool_forget_threads(void);

#endif
