/* Compute constructs. */
#include "data.h"
#include "entry_points.h"
#include "error.h"
#include "present.h"
#include "present_error.h"
#include "queue.h"
#include "selection.h"
#include "transfer.h"

#include <stdlib.h>
#include <string.h>

/* What a region on a separate device needs until it has run. */
struct launched {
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

static void release_launched(void *argument) {
  struct launched *launched = argument;
  struct device *device = launched->kernel.execution.device;
  struct plan *snapshots = &launched->snapshots;
  for (const struct span *span = snapshots->spans; span != plan_end(snapshots); span++)
    if (span->is_counted)
      device->driver->release(device, device_address(span, span->host));
  plan_release(snapshots);
  free(launched->kernel.block);
  free(launched);
}

static const struct span *span_of_item(const struct plan *plan, int64_t item) {
  for (const struct span *span = plan->spans; item >= 0 && span != plan_end(plan); span++)
    if (span->item == item && span->is_counted)
      return span;
  return NULL;
}

static void *translate_argument(struct launched *launched, const struct plan *mapped,
                                const struct accgo_argument *argument, void *host) {
  struct execution *execution = &launched->kernel.execution;
  struct device *device = execution->device;
  const struct span *span = span_of_item(&launched->snapshots, argument->item);
  if (!span)
    span = span_of_item(mapped, argument->item);
  if (span)
    return device_address(span, host);
  void *memory = present_translate(device, host);
  if (memory || !host || !(argument->flags & ACCGO_PRESENT) || device->driver->owns(device, host))
    return memory ? memory : host;
  execution->absent[execution->absent_count++] = (struct absent_pointer){argument->name, host};
  return device->driver->forbid(host);
}

/* Returns whether a scalar is present. If not, the host has its latest value on return. */
static bool settle_scalar(const struct action *action, const void *host, size_t size) {
  if (present_check(action->device, host, size) == PRESENCE_WHOLE)
    return true;
  if (present_is_leaving(action->device, host, size))
    queues_finish(action->device, action->site);
  return false;
}

const void *rt_accgo1_latest(const struct accgo_site *site, const void *host, int64_t size, void *buffer) {
  struct action action = action_begin(site, ACCGO_ASYNC_SYNC);
  struct device *device = action.device;
  if (!is_separate(device))
    return host;
  pthread_mutex_lock(&device->lock);
  bool is_present = settle_scalar(&action, host, (size_t)size);
  if (is_present) {
    queues_finish(device, site);
    const char *memory = entry_translate(present_first(device, host, (size_t)size), host);
    submit(&action, (struct operation){OPERATION_DOWNLOAD, buffer, memory, (size_t)size, NULL});
  }
  pthread_mutex_unlock(&device->lock);
  return is_present ? buffer : host;
}

/* The copies are made at once, since the host may change the originals while the region waits. */
static void take_snapshots(const struct data_region *region, struct launched *launched) {
  struct plan *plan = &launched->snapshots;
  struct action action = region->action;
  action.stream = NULL;
  for (struct span *span = plan->spans; span != plan_end(plan); span++) {
    bool gives_way = span->flags & ACCGO_UNLESS_PRESENT;
    if (span->size == 0 || (gives_way && settle_scalar(&action, span->host, span->size)))
      continue;
    char *memory = device_allocate(&action, span->size, span->host);
    if (!memory)
      fail_on_data(action.device, action.site, acc_error_out_of_memory, span->name, span->host, span->size,
                   "does not fit: out of memory");
    span->is_counted = true;
    span->is_new_copy = gives_way;
    span->device_base = (char *)((uintptr_t)memory - (uintptr_t)(span->host - span->base));
    if (gives_way && span->flags & ACCGO_POINTER) {
      struct accgo_argument argument = {.name = span->name, .item = -1, .flags = span->flags};
      void *target;
      memcpy(&target, span->host, sizeof target);
      submit_store(&action, memory, translate_argument(launched, &region->plan, &argument, target));
      continue;
    }
    struct data_event data = {span->name, span->flags & ACCGO_IMPLICIT, span->host, memory, span->size};
    transfer_bytes(&action, OPERATION_UPLOAD, &data);
    if (span->item < 0)
      submit_store(&action, device_address(&plan->spans[span->table], span->pointer), span->device_base);
  }
}

static struct launched *prepare_launch(const struct data_region *data, const struct accgo_directive *directive,
                                       const struct accgo_launch *launch) {
  const struct accgo_region *region = launch->region;
  struct device *device = data->action.device;
  struct launched *launched =
      allocate_record(sizeof *launched + (size_t)region->argument_count * sizeof *launched->absent);
  char *block = allocate_aligned((size_t)region->block_size, (size_t)region->block_alignment);
  if (region->block_size > 0)
    memcpy(block, launch->block, (size_t)region->block_size);
  launched->kernel = (struct kernel){
      .execution = {.device = device, .site = directive->site, .absent = launched->absent},
      .code = code_for(device, directive->site, region),
      .block = block,
  };
  if (device->driver->launches_at_once || !data->action.stream) {
    launched->kernel.execution.mapped = &data->plan;
    launched->kernel.execution.snapshots = &launched->snapshots;
  }
  plan_snapshots(&launched->snapshots, directive);

  pthread_mutex_lock(&device->lock);
  take_snapshots(data, launched);
  /* A foreign table changes unseen, so no two of its regions share a moment. */
  device->table.clock += device->driver->foreign_table != NULL;
  launched->kernel.execution.moment = device->table.clock;
  for (int64_t i = 0; i < region->argument_count; i++) {
    const struct accgo_argument *argument = &region->arguments[i];
    void *address;
    memcpy(&address, block + argument->offset, sizeof address);
    address = translate_argument(launched, &data->plan, argument, address);
    memcpy(block + argument->offset, &address, sizeof address);
  }
  pthread_mutex_unlock(&device->lock);
  return launched;
}

static void launch_region(const struct data_region *data, const struct accgo_directive *directive,
                          const struct accgo_launch *launch) {
  const struct action *action = &data->action;
  struct launched *launched = is_separate(action->device) ? prepare_launch(data, directive, launch) : NULL;
  void *tool_info = event_launch(action, acc_ev_enqueue_launch_start, launch, NULL);
  if (launched) {
    submit(action, (struct operation){.kind = OPERATION_LAUNCH, .source = &launched->kernel});
    if (action->device->driver->launches_at_once && launched->snapshots.count == 0)
      release_launched(launched);
    else
      submit(action, (struct operation){.kind = OPERATION_CALL, .function = release_launched, .target = launched});
  } else {
    run_in_place(action->device, action->site, launch);
  }
  event_launch(action, acc_ev_enqueue_launch_end, launch, tool_info);
}

__attribute__((noinline)) static void compute_in_full(struct device *device, const struct accgo_directive *directive,
                                                      const struct accgo_launch *launch) {
  struct data_region data = {
      .action = action_on(device, directive->site, directive->async),
      .counter = ACCGO_HOLD,
      .is_implicit = true,
  };
  if (launch->on_host) {
    /* The host cannot join a queue, so it waits for its turn. */
    if (data.action.stream)
      device->driver->finish(&data.action);
    data.action = action_on(host_device(), directive->site, ACCGO_ASYNC_SYNC);
  }
  void *tool_info = event_plain(&data.action, acc_ev_compute_construct_start, false, NULL);
  data_region_enter(&data, directive);
  launch_region(&data, directive, launch);
  data_region_exit(&data);
  event_plain(&data.action, acc_ev_compute_construct_end, false, tool_info);
}

void rt_accgo1_compute(const struct accgo_directive *directive, const struct accgo_launch *launch) {
  struct device *device = device_current(directive->site);
  if (is_separate(device) || is_observed() || directive->wait_count != 0 || directive->async < ACCGO_ASYNC_SYNC)
    compute_in_full(device, directive, launch);
  else
    run_in_place(launch->on_host ? host_device() : device, directive->site, launch);
}
