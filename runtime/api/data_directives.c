/* The data directives. */
#include "data_directives.h"
#include "../core/checker_table.h"
#include "../core/constants.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/events.h"
#include "../core/foreign_table.h"
#include "../core/items.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "../core/queue.h"
#include "../selection/selection.h"
#include "bare_pointers.h"
#include "implicit.h"

#include <stdlib.h>

void data_region_enter(struct data_region *region, const struct accgo_directive *directive) {
  const struct action *action = &region->action;
  void *tool_info = event_plain(action, acc_ev_enter_data_start, region->launch != NULL, NULL);
  action_wait_clause(action, directive);
  if (maps_data(action->device)) {
    region->shutdowns = action->device->shutdowns;
    plan_mapping(&region->plan, action->device, directive);
    FOR_EACH_SPAN(span, &region->plan)
      span->flags |= region->counter;
    if (region->launch)
      correct_implicit_spans(action, &region->plan, directive, region->launch);
    map_enter(action, &region->plan);
  }
  event_plain(action, acc_ev_enter_data_end, region->launch != NULL, tool_info);
}

void data_region_exit(struct data_region *region) {
  const struct action *action = &region->action;
  void *tool_info = event_plain(action, acc_ev_exit_data_start, region->launch != NULL, NULL);
  if (region->shutdowns == action->device->shutdowns)
    map_exit(action, &region->plan);
  plan_release(&region->plan);
  event_plain(action, acc_ev_exit_data_end, region->launch != NULL, tool_info);
}

void *rt_accgo1_data_begin(const struct accgo_directive *directive) {
  struct action action = action_begin(directive->site, directive->async);
  if (!maps_data(action.device) && !has_callbacks()) {
    action_wait_clause(&action, directive);
    return NULL;
  }
  struct data_region *region = allocate_record(sizeof *region);
  region->action = action;
  region->counter = ACCGO_HOLD;
  data_region_enter(region, directive);
  return region;
}

void rt_accgo1_data_end(void **handle) {
  struct data_region *region = *handle;
  if (!region)
    return;
  /* The queue's stream is another one if the process has forked since. */
  region->action = action_on(region->action.device, region->action.site, region->action.async);
  data_region_exit(region);
  free(region);
  *handle = NULL;
}

void rt_accgo1_enter_data(const struct accgo_directive *directive) {
  struct data_region region = {.action = action_begin(directive->site, directive->async)};
  data_region_enter(&region, directive);
  plan_release(&region.plan);
}

void rt_accgo1_exit_data(const struct accgo_directive *directive) {
  struct action action = action_begin(directive->site, directive->async);
  void *tool_info = event_plain(&action, acc_ev_exit_data_start, false, NULL);
  action_wait_clause(&action, directive);
  if (maps_data(action.device)) {
    struct plan plan = {0};
    plan_mapping(&plan, action.device, directive);
    resolve_pointers_to_unmap(action.device, &plan);
    map_exit(&action, &plan);
    plan_release(&plan);
  }
  event_plain(&action, acc_ev_exit_data_end, false, tool_info);
}

void rt_accgo1_update(const struct accgo_directive *directive) {
  struct action action = action_begin(directive->site, directive->async);
  void *tool_info = event_plain(&action, acc_ev_update_start, false, NULL);
  action_wait_clause(&action, directive);
  if (maps_data(action.device)) {
    struct plan plan = {0};
    plan_update(&plan, action.device, directive);
    resolve_pointers_to_update(&action, &plan);
    map_update(&action, &plan);
    plan_release(&plan);
  }
  event_plain(&action, acc_ev_update_end, false, tool_info);
}

void *rt_accgo1_use_device(const struct accgo_site *site, const char *name, int64_t flags, void *host) {
  struct device *device = device_current(site);
  make_current(device, site);
  if (!maps_data(device) || !host)
    return host;
  pthread_mutex_lock(&device->lock);
  void *memory = present_translate(device, host);
  if (!memory && flags & ACCGO_PRESENT && !device->driver->owns(device, host))
    fail_on_data(device, site, acc_error_not_present, name, host, 0, "is not present");
  pthread_mutex_unlock(&device->lock);
  return memory ? memory : host;
}

/* A routine looks its globals up at every call, and the answer holds for a whole region, so each thread caches it. */
static _Thread_local struct cached_global {
  const struct device *device;
  uint64_t timestamp;
  void *host, *address;
} cached_globals[16];

/* The device address of a global, as the running region sees the present table; or null. */
static void *look_up_global(const struct execution *execution, void *host, size_t size) {
  struct device *device = execution->device;
  /* A device with a foreign table has no queues, so no holder of its lock is waiting for this region. */
  if (device->driver->foreign_table) {
    pthread_mutex_lock(&device->lock);
    present_refresh(device, host, size);
    pthread_mutex_unlock(&device->lock);
  }
  void *memory = present_memory_at(device, host, MAXIMUM(size, 1), execution->timestamp);
  if (!memory)
    memory = constant_memory(device, host, size);
  if (!memory && checker())
    checker()->allow(host, size);
  if (!memory && device->driver->allow_reading)
    device->driver->allow_reading(host, size);
  return memory;
}

void *rt_accgo1_global_address(const char *name, int64_t flags, void *host, int64_t size) {
  const struct execution *execution = this_thread.running;
  if (!execution || !has_separate_memory(execution->device))
    return host;
  struct device *device = execution->device;
  uint32_t hash = (uint32_t)(uintptr_t)host * 2654435761U;
  struct cached_global *cached = &cached_globals[(hash >> 24) % COUNT_OF(cached_globals)];
  bool is_hit = cached->host == host && cached->device == device && cached->timestamp == execution->timestamp;
  if (!is_hit)
    *cached = (struct cached_global){device, execution->timestamp, host, look_up_global(execution, host, (size_t)size)};
  if (!cached->address && flags & ACCGO_PRESENT && !device_shares(device, host))
    fail_on_data(device, execution->site, acc_error_not_present, name, host, (size_t)size,
                 "is used by a routine, but is not present");
  return cached->address ? cached->address : host;
}
