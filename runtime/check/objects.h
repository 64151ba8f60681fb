/* The sizes of the host's variables and heap blocks, as far as instrumented code has seen them. It is a cache, which
 * may forget any of them, and needs no lock. */
#ifndef ACCGO_CHECK_OBJECTS_H
#define ACCGO_CHECK_OBJECTS_H

#include "checker.h"

/* A size of 0 ends the object. */
void set_object_size(const char *host, size_t size);
bool is_object_start(const char *host);

/* How many of some bytes lie within the object that starts at an address. With no such object it returns size. */
size_t bytes_in_object(const char *host, size_t size);

#endif
