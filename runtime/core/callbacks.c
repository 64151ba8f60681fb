#include "callbacks.h"
#include "thread.h"

struct callback_list callback_lists[acc_ev_last];
atomic_bool any_callback_registered;

/* From acc_ev_enter_data_start on, events come in pairs of an even _start and an odd _end. */
static bool is_end_event(acc_event_t type) {
  if (type == acc_ev_device_init_end || type == acc_ev_device_shutdown_end)
    return true;
  return type >= acc_ev_enter_data_end && type <= acc_ev_wait_end && type % 2 == 1;
}

void call_callbacks(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  struct callback_list *list = &callback_lists[info->event_type];
  bool backward = is_end_event(info->event_type);
  for (struct callback *at = backward ? list->last : list->first; at; at = backward ? at->previous : at->next) {
    if (list->is_muted || callback_lists[acc_ev_none].is_muted || this_thread.mutes_callbacks)
      return;
    if (at->registrations > 0 && at->is_enabled)
      at->function(info, event, api);
  }
}
