/* What the runtime tells the checker of -fsanitize=acc. Only a runtime that is built with
 * ACCGO_CHECKED has that; in any other, the calls under IS_CHECKED are compiled away. */
#ifndef ACCGO_CHECKED_H
#define ACCGO_CHECKED_H

#include "device.h"
#include "plan.h"

/* Names the checker's stand-in for a function of the sim device. */
#ifdef ACCGO_CHECKED
#define CHECKED(function) checked_##function
#else
#define CHECKED(function) function
#endif

const void *checker_hooks(void);

enum memory_kind { DEVICE_MEMORY, MANAGED_MEMORY, PRIVATE_MEMORY };
void checker_allocated(enum memory_kind kind, char *memory, size_t size);
void checker_released(const char *memory);

/* A variable that a declare directive will map on each device. */
void checker_declared(char *host, size_t size);

/* Lets regions use a host variable that has no device copy. */
void checker_allow(char *host, size_t size);

/* Records where a span lies in its item. first is its first dimension, and table may be null. */
void checker_locate(struct span *span, const struct accgo_item *item, int64_t first,
                    const struct span *table);
void checker_mapped(const struct action *action, const struct span *span,
                    const struct entry *entry);
void checker_unmapped(const struct action *action, const struct entry *entry);
/* Called with the present table locked, before an update copies a span. */
void checker_updating(const struct action *action, const struct span *span);

void *checked_sim_allocate(const struct action *action, size_t size, const void *like);
void *checked_sim_allocate_managed(const struct action *action, size_t size);
bool checked_sim_release(struct device *device, void *memory);
struct stream *checked_sim_open_stream(const struct action *action);
void checked_sim_submit(const struct action *action, const struct operation *operation);
bool checked_sim_is_idle(const struct action *action);
void checked_sim_finish(const struct action *action);

#endif
