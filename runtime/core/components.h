/* The table through which the core reaches the rest of the runtime. The core names no device, nor the profiler or the
 * checker: ../link does, and installs this table before any entry point runs. */
#ifndef ACCGO_COMPONENTS_H
#define ACCGO_COMPONENTS_H

#include "base.h"

enum { DRIVER_COUNT = 5 };

struct components {
  /* The host's driver is first. Where several would do, as for acc_device_not_host, the last is preferred. */
  const struct driver *drivers[DRIVER_COUNT];
  /* Registers the callbacks of the built-in tools that the environment asks for. */
  void (*start_profiler)(void);
  /* Null unless the runtime was built for -fsanitize=acc. */
  const struct checker_table *checker;
};

/* The table is constant, so relaxed accesses are enough. */
extern _Atomic(const struct components *) installed_components;

/* Stores only the first time, so that threads do not contend for the cache line. */
static inline void components_install(const struct components *table) {
  if (__builtin_expect(!atomic_load_explicit(&installed_components, memory_order_relaxed), false))
    atomic_store_explicit(&installed_components, table, memory_order_relaxed);
}

static inline const struct components *components(void) {
  return atomic_load_explicit(&installed_components, memory_order_relaxed);
}

#endif
