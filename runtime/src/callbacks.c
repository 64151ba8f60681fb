/* A callback may change the lists that are being walked, on any thread. So records are never
 * unlinked, and walking takes no lock. */
#include "callbacks.h"
#include "entry_points.h"
#include "error.h"
#include "events.h"

struct callback {
  acc_callback function;
  atomic_int registrations; /* once zero, the record is dead */
  atomic_bool is_enabled;
  _Atomic(struct callback *) next;
  struct callback *previous;
};

static struct callback_list {
  _Atomic(struct callback *) first, last;
  atomic_bool is_muted;
} callback_lists[acc_ev_last]; /* that of acc_ev_none mutes them all */

static pthread_mutex_t callbacks_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_end_event(acc_event_t type) {
  if (type == acc_ev_device_init_end || type == acc_ev_device_shutdown_end)
    return true;
  return type >= acc_ev_enter_data_end && type <= acc_ev_wait_end && type % 2 == 1;
}

void call_callbacks(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  struct callback_list *list = &callback_lists[info->event_type];
  bool backward = is_end_event(info->event_type);
  for (struct callback *at = backward ? list->last : list->first; at;
       at = backward ? at->previous : at->next) {
    if (list->is_muted || callback_lists[acc_ev_none].is_muted || this_thread.mutes_callbacks)
      return;
    if (at->registrations > 0 && at->is_enabled)
      at->function(info, event, api);
  }
}

static void append_callback(struct callback_list *list, acc_callback function) {
  struct callback *last = list->last;
  if (last && last->function == function) { /* dead, and already in the right place */
    last->is_enabled = true;
    last->registrations = 1;
    return;
  }
  struct callback *callback = allocate_record(sizeof *callback);
  callback->function = function;
  callback->registrations = 1;
  callback->is_enabled = true;
  callback->previous = last;
  *(last ? &last->next : &list->first) = callback;
  list->last = callback;
  events_wanted = true;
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
