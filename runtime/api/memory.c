/* The library routines that allocate and copy device memory (sections 3.2.16 to 3.2.30). */
#include "../core/attach.h"
#include "../core/checker_table.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "../core/queue.h"
#include "../core/transfer.h"
#include "../selection/selection.h"

#include <string.h>

void *rt_acc_malloc(size_t size) {
  struct action action = action_begin(THIS_ROUTINE, acc_async_sync);
  if (size == 0)
    return NULL;
  pthread_mutex_lock(&action.device->lock);
  void *memory = device_allocate(&action, size, NULL);
  make_current(action.device, action.site);
  pthread_mutex_unlock(&action.device->lock);
  if (memory)
    event_data(&action, acc_ev_alloc, &(struct data_event){.memory = memory, .size = size}, NULL);
  return memory;
}

void rt_acc_free(void *memory) {
  if (!memory)
    return;
  struct action action = action_begin(THIS_ROUTINE, acc_async_sync);
  struct device *device = action.device;
  queues_finish(device, action.site); /* as on a GPU, queued work may still use it */
  pthread_mutex_lock(&device->lock);
  void *host = present_host_at(device, memory, UINT64_MAX);
  if (host && present_first(device, host, 1)->block)
    fail_on_data(device, action.site, acc_error_invalid_argument, NULL, host, 0,
                 "owns this memory, which is not from acc_malloc,");
  size_t used = device->driver->used_memory(device);
  const struct driver *driver = device->driver;
  bool is_released = driver->give_back ? driver->give_back(&action, memory) : driver->release(device, memory);
  if (!is_released)
    fail(action.site, acc_error_invalid_argument, "%p is not from acc_malloc on %s device %d", memory,
         device->driver->name, device->number);
  size_t size = used - MINIMUM(used, device->driver->used_memory(device));
  pthread_mutex_unlock(&device->lock);
  event_data(&action, acc_ev_free, &(struct data_event){.memory = memory, .size = size}, NULL);
}

/* Checks the arguments of a copy, and makes it if the device shares memory. Returns whether it is still to be made. */
static bool needs_device_copy(const struct action *action, void *target, void *source, size_t size) {
  if (size == 0)
    return false;
  if (!target || !source)
    fail(action->site, acc_error_invalid_null_pointer, "the %s is null", target ? "source" : "destination");
  if (!has_separate_memory(action->device))
    memmove(target, source, size);
  return has_separate_memory(action->device);
}

/* A GPU's driver refuses a pointer to the wrong side. The checker has a report of its own for that. */
static void require_side(const struct action *action, const char *role, const char *address, size_t size,
                         bool is_on_device) {
  struct device *device = action->device;
  if (device->driver->kind != ACCGO_SIM || checker() || device_shares(device, address))
    return;
  if (device->driver->owns(device, address) != is_on_device)
    fail(action->site, acc_error_invalid_argument, "the %s, %p, is %sin the memory of sim device %d", role,
         (const void *)address, is_on_device ? "not " : "", device->number);
  if (is_on_device && !device->driver->owns(device, address + size))
    fail(action->site, acc_error_invalid_argument, "the %s, %p, has fewer than %zu bytes", role, (const void *)address,
         size);
}

/* What the runtime knew of the pointers in some device memory no longer holds. */
static void forget_pointers_in(struct device *device, const char *memory, size_t size) {
  pthread_mutex_lock(&device->lock);
  const char *host = present_host_at(device, memory, UINT64_MAX);
  if (host)
    forget_implicit_attachments(device, host, host + size);
  pthread_mutex_unlock(&device->lock);
}

static void copy_memory(const struct accgo_site *site, enum operation_kind kind, void *target, void *source,
                        size_t size, int async) {
  struct action action = action_begin(site, async);
  if (!needs_device_copy(&action, target, source, size))
    return;
  require_side(&action, "destination", target, size, kind != OPERATION_DOWNLOAD);
  require_side(&action, "source", source, size, kind != OPERATION_UPLOAD);
  if (kind != OPERATION_DOWNLOAD)
    forget_pointers_in(action.device, target, size);
  if (kind == OPERATION_COPY)
    submit(&action, (struct operation){kind, target, source, size, NULL});
  else if (kind == OPERATION_UPLOAD)
    transfer_bytes(&action, kind, &(struct data_event){NULL, false, source, target, size});
  else
    transfer_bytes(&action, kind, &(struct data_event){NULL, false, target, source, size});
}

void rt_acc_memcpy_to_device(void *target, void *source, size_t size) {
  copy_memory(THIS_ROUTINE, OPERATION_UPLOAD, target, source, size, acc_async_sync);
}

void rt_acc_memcpy_to_device_async(void *target, void *source, size_t size, int async) {
  copy_memory(THIS_ROUTINE, OPERATION_UPLOAD, target, source, size, async);
}

void rt_acc_memcpy_from_device(void *target, void *source, size_t size) {
  copy_memory(THIS_ROUTINE, OPERATION_DOWNLOAD, target, source, size, acc_async_sync);
}

void rt_acc_memcpy_from_device_async(void *target, void *source, size_t size, int async) {
  copy_memory(THIS_ROUTINE, OPERATION_DOWNLOAD, target, source, size, async);
}

void rt_acc_memcpy_device(void *target, void *source, size_t size) {
  copy_memory(THIS_ROUTINE, OPERATION_COPY, target, source, size, acc_async_sync);
}

void rt_acc_memcpy_device_async(void *target, void *source, size_t size, int async) {
  copy_memory(THIS_ROUTINE, OPERATION_COPY, target, source, size, async);
}

static void *memory_on(struct device *device, const struct accgo_site *site, void *host, size_t size) {
  if (device_shares(device, host))
    return host;
  pthread_mutex_lock(&device->lock);
  enum presence presence = present_check(device, host, size);
  if (presence != PRESENCE_WHOLE)
    fail_on_presence(&(struct action){.device = device, .site = site, .async = ACCGO_ASYNC_SYNC},
                     &(struct span){.host = host, .size = size}, presence);
  void *memory = entry_translate(present_first(device, host, size), host);
  pthread_mutex_unlock(&device->lock);
  return memory;
}

static void copy_between_devices(const struct accgo_site *site, void *target, void *source, size_t size,
                                 int target_number, int source_number, int async) {
  struct device *receiver = device_numbered(site, target_number);
  struct action action = action_on(device_numbered(site, source_number), site, async);
  if (needs_device_copy(&action, target, source, size))
    submit(&action, (struct operation){OPERATION_COPY, memory_on(receiver, site, target, size),
                                       memory_on(action.device, site, source, size), size, NULL});
}

void rt_acc_memcpy_d2d(void *target, void *source, size_t size, int target_number, int source_number) {
  copy_between_devices(THIS_ROUTINE, target, source, size, target_number, source_number, acc_async_sync);
}

void rt_acc_memcpy_d2d_async(void *target, void *source, size_t size, int target_number, int source_number, int async) {
  copy_between_devices(THIS_ROUTINE, target, source, size, target_number, source_number, async);
}
