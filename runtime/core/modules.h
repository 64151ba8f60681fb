/* The program's object files: which devices they were built for, and the globals they declare. */
#ifndef ACCGO_MODULES_H
#define ACCGO_MODULES_H

#include "device.h"

/* The kinds that every module has code for. */
int64_t modules_kinds(void);

/* The first module's list of kinds, one to a byte. */
int64_t modules_preference(void);

/* The modules' code for NVIDIA GPUs, oldest first, or null after the last. */
const struct accgo_image *modules_image(size_t index);

/* From now on it is an error to load a module that was not built for this type. */
void modules_require(const struct driver *driver);

/* Maps the declared globals on a device that is being opened. */
void modules_load_declarations(struct device *device);

#endif
