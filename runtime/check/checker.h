/* The checker of -fsanitize=acc. docs/checking.md says what it finds.
 *
 * It keeps shadow memory for the sim device (shadow.h): for each element, which side has the newer value, and when and
 * where it was last read and written. Instrumented code reports each access through a hook (hooks.def), and the
 * checker's driver reports each transfer (operations.c). An access is a fault if it reads an outdated value, or if it
 * conflicts with one that a GPU could have run at the same time (order.h). */
#ifndef ACCGO_CHECKER_H
#define ACCGO_CHECKER_H

#include "hooks.h"

#include "../core/checker_table.h"
#include "../core/entry.h"
#include "../core/error.h"
#include "../core/plan.h"

/* Guards all of the checker's state. A region holds it while it runs. It is taken after the runtime's locks. */
extern pthread_mutex_t checker_lock;

static inline void checker_enter(void) { pthread_mutex_lock(&checker_lock); }
static inline void checker_leave(void) { pthread_mutex_unlock(&checker_lock); }

/* The functions of struct checker_table, which documents them. */
void checker_allocated(enum memory_kind kind, char *memory, size_t size);
void checker_released(const char *memory);
void checker_declared(char *host, size_t size);
void checker_allow(char *host, size_t size);
void checker_locate(struct span *span, const struct accgo_item *item, int64_t first, const struct span *table);
void checker_mapped(const struct action *action, const struct span *span, const struct entry *entry);
void checker_unmapped(const struct action *action, const struct entry *entry);
void checker_updating(const struct action *action, const struct span *span);
void checker_pointer_kept(const char *memory);
void checker_selected(const struct accgo_site *site, const struct driver *driver);
void checker_add_caller(struct message *message);

#endif
