/* The threads that run gangs. */
#ifndef ACCGO_POOL_H
#define ACCGO_POOL_H

#include "../core/base.h"

/* How many threads run gangs, or will. */
int pool_size(void);

/* Resets the pool in the child of a fork, where its threads do not exist. */
void pool_forget_threads(void);

#endif
