/* What every file of the runtime includes before any system header. */
#ifndef ACCGO_BASE_H
#define ACCGO_BASE_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define ACCGO_RUNTIME

#include "../include/acc_callback.h"
#include "abi.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of the copies in one process, that of the highest release serves. Each release raises it. */
#ifndef RUNTIME_RELEASE
#define RUNTIME_RELEASE 2
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer) - offsetof(type, member)))

/* Data this far apart has no false sharing. It is two cache lines, since processors fetch them in pairs. */
enum { FALSE_SHARING_RANGE = 128 };

#endif
