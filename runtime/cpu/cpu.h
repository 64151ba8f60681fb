/* The devices that share the host's memory. */
#ifndef ACCGO_CPU_H
#define ACCGO_CPU_H

#include "../core/driver.h"

extern const struct driver host_driver, multicore_driver;

#endif
