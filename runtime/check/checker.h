/* The checker of -fsanitize=acc. docs/checking.md says what it finds, and how. */
#ifndef ACCGO_CHECKER_H
#define ACCGO_CHECKER_H

#include "hooks.h"

#include "../src/checked.h"
#include "../src/error.h"

/* Guards all of the checker's state. A region holds it while it runs. It is taken after the
 * runtime's locks. */
extern pthread_mutex_t checker_lock;

static inline void checker_enter(void) { pthread_mutex_lock(&checker_lock); }
static inline void checker_leave(void) { pthread_mutex_unlock(&checker_lock); }

void reports_forget(void);

#endif
