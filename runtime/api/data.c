/* The library routines for data lifetimes and attached pointers (sections 3.2.18 to 3.2.29). */
#include "../core/attach.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/events.h"
#include "../core/foreign_table.h"
#include "../core/items.h"
#include "../core/mapping.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "../core/queue.h"
#include "../selection/selection.h"

static struct span routine_span(const struct accgo_site *site, void *host, size_t size, int64_t flags) {
  if (!host && size > 0)
    fail(site, acc_error_invalid_null_pointer, "the address is null, but the size is %zu", size);
  if (size > PTRDIFF_MAX)
    fail(site, acc_error_invalid_argument, "the size is negative, %td", (ptrdiff_t)size);
  return (struct span){.flags = flags, .host = host, .size = size, .base = host, .item = -1};
}

/* A plan of one span, which is empty if there is nothing to map. */
static struct plan plan_of(const struct action *action, struct span *span) {
  if (!maps_data(action->device) || span->size == 0)
    return (struct plan){0};
  pthread_mutex_lock(&action->device->lock);
  bool needs_mapping = !stays_shared(action->device, span);
  pthread_mutex_unlock(&action->device->lock);
  return (struct plan){.spans = span, .count = needs_mapping ? 1 : 0};
}

static void *enter_range(const struct accgo_site *site, void *host, size_t size, int64_t flags, int async) {
  struct action action = action_begin(site, async);
  struct span span = routine_span(site, host, size, flags);
  struct plan plan = plan_of(&action, &span);
  void *tool_info = event_plain(&action, acc_ev_enter_data_start, false, NULL);
  map_enter(&action, &plan);
  event_plain(&action, acc_ev_enter_data_end, false, tool_info);
  return span.is_mapped ? span.device_base : rt_acc_deviceptr(host);
}

static void exit_range(const struct accgo_site *site, void *host, size_t size, int64_t flags, int async) {
  struct action action = action_begin(site, async);
  struct span span = routine_span(site, host, size, flags | ACCGO_PRESENT);
  struct plan plan = plan_of(&action, &span);
  void *tool_info = event_plain(&action, acc_ev_exit_data_start, false, NULL);
  map_exit(&action, &plan);
  event_plain(&action, acc_ev_exit_data_end, false, tool_info);
}

static void update_range(const struct accgo_site *site, void *host, size_t size, int64_t flags, int async) {
  struct action action = action_begin(site, async);
  struct span span = routine_span(site, host, size, flags | ACCGO_PRESENT);
  struct plan plan = plan_of(&action, &span);
  void *tool_info = event_plain(&action, acc_ev_update_start, false, NULL);
  map_update(&action, &plan);
  event_plain(&action, acc_ev_update_end, false, tool_info);
}

void *rt_acc_copyin(void *host, size_t size) { return enter_range(THIS_ROUTINE, host, size, ACCGO_TO, acc_async_sync); }

void *rt_acc_create(void *host, size_t size) { return enter_range(THIS_ROUTINE, host, size, 0, acc_async_sync); }

void rt_acc_copyin_async(void *host, size_t size, int async) { enter_range(THIS_ROUTINE, host, size, ACCGO_TO, async); }

void rt_acc_create_async(void *host, size_t size, int async) { enter_range(THIS_ROUTINE, host, size, 0, async); }

void rt_acc_copyout(void *host, size_t size) { exit_range(THIS_ROUTINE, host, size, ACCGO_FROM, acc_async_sync); }

void rt_acc_delete(void *host, size_t size) { exit_range(THIS_ROUTINE, host, size, 0, acc_async_sync); }

void rt_acc_copyout_finalize(void *host, size_t size) {
  exit_range(THIS_ROUTINE, host, size, ACCGO_FROM | ACCGO_DELETE, acc_async_sync);
}

void rt_acc_delete_finalize(void *host, size_t size) {
  exit_range(THIS_ROUTINE, host, size, ACCGO_DELETE, acc_async_sync);
}

void rt_acc_copyout_async(void *host, size_t size, int async) {
  exit_range(THIS_ROUTINE, host, size, ACCGO_FROM, async);
}

void rt_acc_delete_async(void *host, size_t size, int async) { exit_range(THIS_ROUTINE, host, size, 0, async); }

void rt_acc_copyout_finalize_async(void *host, size_t size, int async) {
  exit_range(THIS_ROUTINE, host, size, ACCGO_FROM | ACCGO_DELETE, async);
}

void rt_acc_delete_finalize_async(void *host, size_t size, int async) {
  exit_range(THIS_ROUTINE, host, size, ACCGO_DELETE, async);
}

void rt_acc_update_device(void *host, size_t size) { update_range(THIS_ROUTINE, host, size, ACCGO_TO, acc_async_sync); }

void rt_acc_update_self(void *host, size_t size) { update_range(THIS_ROUTINE, host, size, ACCGO_FROM, acc_async_sync); }

void rt_acc_update_device_async(void *host, size_t size, int async) {
  update_range(THIS_ROUTINE, host, size, ACCGO_TO, async);
}

void rt_acc_update_self_async(void *host, size_t size, int async) {
  update_range(THIS_ROUTINE, host, size, ACCGO_FROM, async);
}

int rt_acc_is_present(void *host, size_t size) {
  struct device *device = device_current(THIS_ROUTINE);
  if (device_shares(device, host))
    return true;
  if (!host || size > PTRDIFF_MAX)
    return false;
  pthread_mutex_lock(&device->lock);
  enum presence presence = present_check(device, host, MAXIMUM(size, 1));
  pthread_mutex_unlock(&device->lock);
  return presence == PRESENCE_WHOLE;
}

void *rt_acc_deviceptr(void *host) {
  struct device *device = device_current(THIS_ROUTINE);
  make_current(device, THIS_ROUTINE);
  if (!maps_data(device) || !host)
    return host;
  pthread_mutex_lock(&device->lock);
  present_refresh(device, host, 1);
  const struct entry *entry = present_first(device, host, 1);
  void *memory = entry ? entry_translate(entry, host) : NULL;
  pthread_mutex_unlock(&device->lock);
  return !memory && device_shares(device, host) ? host : memory;
}

void *rt_acc_hostptr(void *memory) {
  struct device *device = device_current(THIS_ROUTINE);
  if (!maps_data(device))
    return memory;
  void *host = present_host_at(device, memory, UINT64_MAX);
  /* The entry may be one that a foreign table has since dropped. acc_deviceptr removes it if so. */
  while (host && device->driver->foreign_table && rt_acc_deviceptr(host) != memory)
    host = present_host_at(device, memory, UINT64_MAX);
  return !host && device_shares(device, memory) ? memory : host;
}

void rt_acc_map_data(void *host, void *memory, size_t size) {
  struct action action = action_begin(THIS_ROUTINE, acc_async_sync);
  struct device *device = action.device;
  if (!host || !memory)
    fail(action.site, acc_error_invalid_null_pointer, "the %s address is null", host ? "device" : "host");
  if (size == 0)
    fail(action.site, acc_error_invalid_argument, "the size is 0");
  if (!has_separate_memory(device))
    return;
  struct span span = routine_span(action.site, host, size, 0);
  pthread_mutex_lock(&device->lock);
  if (present_check(device, host, size) != PRESENCE_NONE)
    fail_on_data(device, action.site, acc_error_present, NULL, host, size, "is already present");
  present_add(&action, &span, host, size, memory)->dynamic = 1;
  pthread_mutex_unlock(&device->lock);
}

void rt_acc_unmap_data(void *host) {
  struct action action = action_begin(THIS_ROUTINE, acc_async_sync);
  struct device *device = action.device;
  if (!host)
    fail(action.site, acc_error_invalid_null_pointer, "the host address is null");
  if (!has_separate_memory(device))
    return;
  pthread_mutex_lock(&device->lock);
  struct entry *entry = present_first(device, host, 1);
  bool is_from_map_data = entry && !entry->block && entry->owner == OWNER_LOCAL;
  if (!is_from_map_data || entry->host != host)
    fail_on_data(device, action.site, acc_error_invalid_argument, NULL, host, 0, "was not given to acc_map_data");
  if (entry->structured > 0)
    fail_on_data(device, action.site, acc_error_present, NULL, host, entry->size, "is still held by a data region");
  present_remove(&action, entry, false);
  pthread_mutex_unlock(&device->lock);
}

enum pointer_change { ATTACH, DETACH, DETACH_FINALIZE };

static void change_pointer(const struct accgo_site *site, void **pointer, enum pointer_change change, int async) {
  struct action action = action_begin(site, async);
  if (!pointer)
    fail(site, acc_error_invalid_null_pointer, "the pointer's address is null");
  if (!has_separate_memory(action.device))
    return;
  pthread_mutex_lock(&action.device->lock);
  if (change == ATTACH)
    attach_pointer(&action, pointer);
  else
    detach_pointer(&action, pointer, change == DETACH_FINALIZE);
  pthread_mutex_unlock(&action.device->lock);
}

void rt_acc_attach(void **pointer) { change_pointer(THIS_ROUTINE, pointer, ATTACH, acc_async_sync); }

void rt_acc_attach_async(void **pointer, int async) { change_pointer(THIS_ROUTINE, pointer, ATTACH, async); }

void rt_acc_detach(void **pointer) { change_pointer(THIS_ROUTINE, pointer, DETACH, acc_async_sync); }

void rt_acc_detach_async(void **pointer, int async) { change_pointer(THIS_ROUTINE, pointer, DETACH, async); }

void rt_acc_detach_finalize(void **pointer) { change_pointer(THIS_ROUTINE, pointer, DETACH_FINALIZE, acc_async_sync); }

void rt_acc_detach_finalize_async(void **pointer, int async) {
  change_pointer(THIS_ROUTINE, pointer, DETACH_FINALIZE, async);
}
