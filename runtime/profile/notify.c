/* The log of ACCGO_NOTIFY. */
#include "../core/entry_points.h"
#include "../core/error.h"
#include "profile.h"

#include <stdio.h>

enum { LAUNCHES = 1, TRANSFERS = 2, REGIONS = 4, WAITS = 8, ALLOCATIONS = 16 };

static const struct {
  acc_event_t type;
  int bit;
  const char *verb;
} logged_events[] = {
    {acc_ev_enqueue_launch_start, LAUNCHES, "launch"},
    {acc_ev_enqueue_upload_start, TRANSFERS, "upload"},
    {acc_ev_enqueue_download_start, TRANSFERS, "download"},
    {acc_ev_enter_data_start, REGIONS, "enter"},
    {acc_ev_exit_data_start, REGIONS, "leave"},
    {acc_ev_wait_start, WAITS, "wait"},
    {acc_ev_alloc, ALLOCATIONS, "allocate"},
    {acc_ev_free, ALLOCATIONS, "free"},
};

static void log_event(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  const struct action *action = action_of_event(api);
  size_t row = 0;
  while (logged_events[row].type != info->event_type)
    row++;
  struct message line = {0};
  const struct accgo_site *site = action->site ? action->site : &(struct accgo_site){.name = "exit"};
  message_add_site(&line, site);
  message_add(&line, ": %s", logged_events[row].verb);
  const acc_data_event_info *data = &event->data_event;
  if (logged_events[row].bit & (LAUNCHES | REGIONS))
    message_add(&line, " %s on %s", site->name, action->device->driver->name);
  else if (logged_events[row].bit != WAITS && data->var_name)
    message_add(&line, " %s %zu bytes", data->var_name, data->bytes);
  else if (logged_events[row].bit != WAITS)
    message_add(&line, " %p %zu bytes", data->host_ptr ? data->host_ptr : data->device_ptr, data->bytes);
  if (info->async >= 0)
    message_add(&line, ", queue %zd", info->async);
  fprintf(stderr, "accgo: %s\n", line.text);
}

void notify_start(long what) {
  if (what == LAUNCHES)
    what |= TRANSFERS;
  for (size_t i = 0; i < COUNT_OF(logged_events); i++)
    if (what & logged_events[i].bit)
      rt_acc_callback_register(logged_events[i].type, log_event, acc_reg);
}
