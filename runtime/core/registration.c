/* The library routines that register callbacks (section 5.4). */
#include "callbacks.h"
#include "entry_points.h"
#include "error.h"
#include "thread.h"

/* Guards changes to the lists. */
static pthread_mutex_t callbacks_lock = PTHREAD_MUTEX_INITIALIZER;

static void append_callback(struct callback_list *list, acc_callback function) {
  struct callback *last = list->last;
  if (last && last->function == function) { /* an unregistered record that can be reused */
    last->is_enabled = true;
    last->registrations = 1;
    return;
  }
  struct callback *callback = allocate_record(sizeof *callback);
  callback->function = function;
  callback->registrations = 1;
  callback->is_enabled = true;
  callback->previous = last;
  if (last)
    last->next = callback;
  else
    list->first = callback;
  list->last = callback;
  any_callback_registered = true;
}

static void change_callback(acc_event_t type, acc_callback function, acc_register_t how, bool on) {
  if ((unsigned)type >= acc_ev_last)
    return;
  struct callback_list *list = &callback_lists[type];
  if (!function) {
    if (how == acc_toggle)
      list->is_muted = !on;
    else if (how == acc_toggle_per_thread && type == acc_ev_none)
      this_thread.mutes_callbacks = !on;
    return;
  }
  pthread_mutex_lock(&callbacks_lock);
  struct callback *live = list->first;
  while (live && (live->function != function || live->registrations == 0))
    live = live->next;
  if (live && how == acc_toggle)
    live->is_enabled = on;
  else if (live && how == acc_reg)
    live->registrations += on ? 1 : -1;
  else if (on && how == acc_reg)
    append_callback(list, function);
  pthread_mutex_unlock(&callbacks_lock);
}

void rt_acc_callback_register(acc_event_t type, acc_callback function, acc_register_t how) {
  change_callback(type, function, how, true);
}

void rt_acc_callback_unregister(acc_event_t type, acc_callback function, acc_register_t how) {
  change_callback(type, function, how, false);
}

/* The specification defines no inquiry functions. */
acc_query_fn rt_acc_prof_lookup(const char *name) {
  (void)name;
  return NULL;
}
