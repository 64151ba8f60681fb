/* The functions that ../include/accgo_managed.h puts in place of those of the C library that return new memory. They
 * keep no state, so each copy of the runtime has its own, and they reach the elected one through the entry points. */
#ifndef ACCGO_MANAGED_LIBRARY_H
#define ACCGO_MANAGED_LIBRARY_H

#include "../core/base.h"

/* A program's own getline or strdup is renamed like its calls, and must win. */
#define REPLACEMENT __attribute__((weak, visibility("hidden")))

/* Moves a block that the C library has just returned to managed memory. Null stays null. */
void *move_to_managed(void *memory);

#endif
