/* Tells how much of the host's memory can be read without a fault. */
#ifndef ACCGO_READABLE_H
#define ACCGO_READABLE_H

#include "base.h"

enum { SMALLEST_PAGE = 4096 };

/* Returns how many of some bytes come before the first that cannot be read. */
size_t readable_bytes(const void *start, size_t size);

#endif
