/* The tables through which the core reaches the checker. */
#ifndef ACCGO_CHECK_TABLES_H
#define ACCGO_CHECK_TABLES_H

#include "../core/checker_table.h"
#include "../core/driver.h"

extern const struct checker_table checker_functions;

/* Takes the location of sim_driver, and checks its allocations and operations. */
extern const struct driver checked_sim_driver;

#endif
