/* Loads shared libraries. */
#ifndef ACCGO_LIBRARY_H
#define ACCGO_LIBRARY_H

#include "base.h"

/* Calls dlopen. In a static program it returns null. */
void *open_library(const char *path, int mode);

#endif
