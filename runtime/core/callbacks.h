/* The lists of registered callbacks (sections 5.4 and 5.5). registration.c changes them.
 *
 * A callback may change a list while it is being walked, on any thread. So records are never unlinked, and walking
 * takes no lock. */
#ifndef ACCGO_CALLBACKS_H
#define ACCGO_CALLBACKS_H

#include "base.h"

struct callback {
  acc_callback function;
  atomic_int registrations; /* at zero, the record is skipped */
  atomic_bool is_enabled;
  _Atomic(struct callback *) next;
  struct callback *previous;
};

struct callback_list {
  _Atomic(struct callback *) first, last;
  atomic_bool is_muted;
};

/* One for each type of event. Muting that of acc_ev_none mutes them all. */
extern struct callback_list callback_lists[acc_ev_last];

/* Set when the first callback is registered, and never cleared. */
extern atomic_bool any_callback_registered;

static inline bool has_callbacks(void) { return atomic_load_explicit(&any_callback_registered, memory_order_relaxed); }

/* Calls an event's callbacks: in the order of their registration, or in reverse for an _end event. */
void call_callbacks(acc_callback_info *info, acc_event_info *event, acc_api_info *api);

#endif
