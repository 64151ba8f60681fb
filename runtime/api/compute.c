/* Compute constructs. On a device that shares memory, a region is simply called. On any other, its data is mapped, its
 * firstprivate variables are copied, the host addresses in its argument block become device addresses, and it is
 * submitted to the device. */
#include "../core/checker_table.h"
#include "../core/constants.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/items.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "../core/queue.h"
#include "../core/transfer.h"
#include "../selection/selection.h"
#include "data_directives.h"

#include <stdlib.h>
#include <string.h>

/* What a region on a separate device needs until it has run. */
struct pending_launch {
  struct kernel kernel;
  struct plan snapshots;
  struct absent_pointer absent[];
};

static const struct accgo_code *code_for(const struct device *device, const struct accgo_site *site,
                                         const struct accgo_region *region) {
  for (int64_t i = 0; i < region->code_count; i++)
    if (region->codes[i].devices & device->driver->kind)
      return &region->codes[i];
  fail(site, acc_error_wrong_device_type, "this region was not built for the %s device", device->driver->name);
}

static void run_in_place(struct device *device, const struct accgo_site *site, const struct accgo_launch *launch) {
  kernel_run_here(&(struct kernel){.execution = {.device = device, .site = site},
                                   .code = code_for(device, site, launch->region),
                                   .block = launch->block});
}

static char *device_address(const struct span *span, const void *host) {
  return (char *)((uintptr_t)span->device_base + ((uintptr_t)host - (uintptr_t)span->base));
}

static void release_pending_launch(void *argument) {
  struct pending_launch *pending = argument;
  struct device *device = pending->kernel.execution.device;
  struct plan *snapshots = &pending->snapshots;
  FOR_EACH_SPAN(span, snapshots)
    if (span->is_mapped)
      device->driver->release(device, device_address(span, span->host));
  plan_release(snapshots);
  free(pending->kernel.block);
  free(pending);
}

static const struct span *span_of_item(struct device *device, const struct plan *plan, int64_t item) {
  for (const struct span *span = plan->spans; item >= 0 && span != plan_end(plan); span++)
    if (span->item == item && (span->is_mapped || (span->is_constant && !present_first(device, span->host, 1))))
      return span;
  return NULL;
}

/* Looks in present data and in the lasting copies of constants. A pointer that is not followed may well mark the end of
 * an array, which is where the next constant starts. */
static void *look_up_pointer(struct device *device, const char *host, bool may_be_dereferenced) {
  bool may_be_end = host && !may_be_dereferenced;
  char *constant = constant_memory(device, host, 1);
  if (constant && !present_first(device, host, 1) && !(may_be_end && present_first(device, host - 1, 1)))
    return constant;
  void *memory = present_translate(device, host);
  char *last = !memory && may_be_end ? constant_memory(device, host - 1, 1) : NULL;
  return last ? last + 1 : memory;
}

static void *translate_argument(struct pending_launch *pending, const struct plan *mapped,
                                const struct accgo_argument *argument, void *host) {
  struct execution *execution = &pending->kernel.execution;
  struct device *device = execution->device;
  const struct span *span = span_of_item(device, &pending->snapshots, argument->item);
  if (!span)
    span = span_of_item(device, mapped, argument->item);
  if (span)
    return device_address(span, host);
  bool may_be_dereferenced = host && argument->flags & ACCGO_PRESENT;
  void *memory = look_up_pointer(device, host, may_be_dereferenced);
  if (memory)
    return memory;
  if (!may_be_dereferenced || device->driver->owns(device, host))
    return host;
  execution->absent[execution->absent_count++] = (struct absent_pointer){argument->name, host};
  return device->driver->trap_pointer(host);
}

/* Returns whether a scalar is present. If not, this waits for any queued work that may change it, so that the host
 * has its latest value. */
static bool is_present_else_wait(const struct action *action, const void *host, size_t size) {
  if (present_check(action->device, host, size) == PRESENCE_WHOLE)
    return true;
  if (present_has_retired(action->device, host, size) || device_shares(action->device, host))
    queues_finish(action->device, action->site);
  return false;
}

const void *rt_accgo1_latest(const struct accgo_site *site, const void *host, int64_t size, void *buffer) {
  struct action action = action_begin(site, ACCGO_ASYNC_SYNC);
  struct device *device = action.device;
  if (!maps_data(device))
    return host;
  pthread_mutex_lock(&device->lock);
  bool is_present = is_present_else_wait(&action, host, (size_t)size);
  if (is_present) {
    queues_finish(device, site);
    const char *memory = entry_translate(present_first(device, host, (size_t)size), host);
    submit(&action, (struct operation){OPERATION_DOWNLOAD, buffer, memory, (size_t)size, NULL});
  }
  pthread_mutex_unlock(&device->lock);
  return is_present ? buffer : host;
}

/* Uploads one firstprivate span to device memory of its own. */
static void take_snapshot(const struct action *action, const struct plan *mapped, struct pending_launch *pending,
                          struct span *span) {
  char *memory = device_allocate(action, span->size, span->host);
  if (!memory)
    fail_on_data(action->device, action->site, acc_error_out_of_memory, span->name, span->host, span->size,
                 "does not fit: out of memory");
  bool is_scalar = span->flags & ACCGO_UNLESS_PRESENT;
  span->is_mapped = true;
  span->is_new_copy = is_scalar;
  span->device_base = (char *)((uintptr_t)memory - (uintptr_t)(span->host - span->base));
  if (is_scalar && span->flags & ACCGO_POINTER) {
    struct accgo_argument argument = {.name = span->name, .item = -1, .flags = span->flags};
    void *target;
    memcpy(&target, span->host, sizeof target);
    submit_store(action, memory, translate_argument(pending, mapped, &argument, target));
    return;
  }
  struct data_event data = {span->name, span->flags & ACCGO_IMPLICIT, span->host, memory, span->size};
  char value[2 * sizeof(long double)];
  /* The checker would take the upload for a race with any queued download, though that has been waited for. */
  if (is_scalar && checker())
    data.host = memcpy(value, span->host, span->size);
  transfer_bytes(action, OPERATION_UPLOAD, &data);
  bool is_row = span->item < 0;
  if (is_row) {
    const struct span *table = &pending->snapshots.spans[span->table];
    submit_store(action, device_address(table, span->pointer), span->device_base);
  }
}

/* The host may change the originals while the region waits in its queue. A driver with batches reads them at once if it
 * is told to. For any other, the copies are synchronous. */
static void take_snapshots(const struct data_region *region, struct pending_launch *pending) {
  struct action action = region->action;
  action.takes_snapshots = true;
  if (!action.device->driver->flush)
    action.stream = NULL;
  FOR_EACH_SPAN(span, &pending->snapshots) {
    if (span->size == 0)
      continue;
    if (span->flags & ACCGO_UNLESS_PRESENT && is_present_else_wait(&action, span->host, span->size))
      continue;
    take_snapshot(&action, &region->plan, pending, span);
  }
}

static struct pending_launch *prepare_launch(const struct data_region *data, const struct accgo_directive *directive,
                                             const struct accgo_launch *launch) {
  const struct accgo_region *region = launch->region;
  struct device *device = data->action.device;
  struct pending_launch *pending =
      allocate_record(sizeof *pending + (size_t)region->argument_count * sizeof *pending->absent);
  char *block = allocate_aligned((size_t)region->block_size, (size_t)region->block_alignment);
  if (region->block_size > 0)
    memcpy(block, launch->block, (size_t)region->block_size);
  pending->kernel = (struct kernel){
      .execution = {.device = device, .site = directive->site, .absent = pending->absent},
      .code = code_for(device, directive->site, region),
      .block = block,
  };
  if (device->driver->launches_synchronously || !data->action.stream) {
    pending->kernel.execution.mapped = &data->plan;
    pending->kernel.execution.snapshots = &pending->snapshots;
  }
  if (has_separate_memory(device))
    plan_snapshots(&pending->snapshots, directive);

  pthread_mutex_lock(&device->lock);
  constants_update(&data->action);
  take_snapshots(data, pending);
  /* A foreign table changes without advancing the clock, so each region needs a timestamp of its own. */
  if (device->driver->foreign_table)
    device->table.clock++;
  pending->kernel.execution.timestamp = device->table.clock;
  for (int64_t i = 0; i < region->argument_count; i++) {
    const struct accgo_argument *argument = &region->arguments[i];
    void *address;
    memcpy(&address, block + argument->offset, sizeof address);
    address = translate_argument(pending, &data->plan, argument, address);
    memcpy(block + argument->offset, &address, sizeof address);
  }
  pthread_mutex_unlock(&device->lock);
  return pending;
}

static void launch_region(const struct data_region *data, const struct accgo_directive *directive,
                          const struct accgo_launch *launch) {
  const struct action *action = &data->action;
  struct pending_launch *pending = maps_data(action->device) ? prepare_launch(data, directive, launch) : NULL;
  void *tool_info = event_launch(action, acc_ev_enqueue_launch_start, launch, NULL);
  if (pending) {
    submit(action, (struct operation){.kind = OPERATION_LAUNCH, .source = &pending->kernel});
    if (action->device->driver->launches_synchronously && pending->snapshots.count == 0)
      release_pending_launch(pending);
    else
      submit_call(action, release_pending_launch, pending);
  } else {
    run_in_place(action->device, action->site, launch);
  }
  event_launch(action, acc_ev_enqueue_launch_end, launch, tool_info);
}

/* Not inlined, so that the fast path in rt_accgo1_compute needs no large frame. */
__attribute__((noinline)) static void compute_slow_path(struct device *device, const struct accgo_directive *directive,
                                                        const struct accgo_launch *launch) {
  struct data_region data = {
      .action = action_on(device, directive->site, directive->async),
      .counter = ACCGO_HOLD,
      .launch = launch,
  };
  if (launch->on_host) {
    /* The region runs on this thread, so it first waits for the earlier work of its queue. */
    if (data.action.stream)
      device->driver->finish(&data.action);
    data.action = action_on(host_device(), directive->site, ACCGO_ASYNC_SYNC);
  }
  data.action.is_batched = true;
  void *tool_info = event_plain(&data.action, acc_ev_compute_construct_start, false, NULL);
  data_region_enter(&data, directive);
  launch_region(&data, directive, launch);
  data_region_exit(&data);
  action_complete(&data.action);
  event_plain(&data.action, acc_ev_compute_construct_end, false, tool_info);
}

void rt_accgo1_compute(const struct accgo_directive *directive, const struct accgo_launch *launch) {
  struct device *device = device_current(directive->site);
  /* With shared memory there is nothing to wait for, but the arguments of wait and async must still be checked. */
  bool has_clause_to_check = directive->wait_count != 0 || directive->async < ACCGO_ASYNC_SYNC;
  if (maps_data(device) || has_callbacks() || has_clause_to_check)
    compute_slow_path(device, directive, launch);
  else
    run_in_place(launch->on_host ? host_device() : device, directive->site, launch);
}
