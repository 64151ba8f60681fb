/* What the entry of a region calls to run kernels on a GPU, real or simulated. */
#include "../core/device.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/needs.h"
#include "../core/present.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct action running_action(void) {
  const struct execution *execution = this_thread.running;
  return (struct action){
      .device = execution->device, .site = execution->site, .async = ACCGO_ASYNC_SYNC, .stream = execution->stream};
}

void *rt_accgo1_block_counter(void) {
  struct action action = running_action();
  return action.device->driver->block_counter(&action);
}

void rt_accgo1_launch(const struct accgo_kernel *kernel, const struct accgo_grid *grid, void **parameters) {
  struct action action = running_action();
  struct launch_shape *shape = &this_thread.shape;
  if (grid->blocks * grid->threads > shape->gangs * shape->threads)
    *shape = (struct launch_shape){grid->blocks, grid->threads};
  action.device->driver->launch(&action, kernel, grid, parameters);
}

void *rt_accgo1_workspace_allocate(int64_t count, int64_t size) {
  struct action action = running_action();
  if (size < 0)
    fail(action.site, acc_error_invalid_data_section, "private data has a negative size, %" PRId64 " bytes", size);
  int64_t bytes;
  void *memory = NULL;
  /* Waiting for the queues would not do: on sim, this thread may be serving one. */
  if (!__builtin_mul_overflow(count, size, &bytes))
    memory = action.device->driver->allocate(&action, (size_t)MAXIMUM(bytes, 1), NULL);
  if (!memory)
    fail(action.site, acc_error_out_of_memory,
         "%" PRId64 " private copies of %" PRId64 " bytes do not fit: out of memory on %s device %d", count, size,
         action.device->driver->name, action.device->number);
  return memory;
}

void *rt_accgo1_workspace_copy(const void *host, int64_t size) {
  void *memory = rt_accgo1_workspace_allocate(1, size);
  /* No queued work uses a new workspace, and the host's memory may not last until the queue gets here. */
  struct action at_once = synchronous_action(this_thread.running->device, this_thread.running->site);
  submit(&at_once, (struct operation){OPERATION_UPLOAD, memory, host, (size_t)size, NULL});
  return memory;
}

struct workspace {
  struct device *device;
  void *memory;
};

static void release_workspace(void *argument) {
  struct workspace *workspace = argument;
  workspace->device->driver->release(workspace->device, workspace->memory);
  free(workspace);
}

void rt_accgo1_workspace_release(void *memory) {
  struct action action = running_action();
  /* The driver puts whatever uses the memory next behind the synchronous work so far. */
  if (!action.stream && action.device->driver->launches_synchronously) {
    action.device->driver->release(action.device, memory);
    return;
  }
  struct workspace *workspace = allocate_record(sizeof *workspace);
  *workspace = (struct workspace){action.device, memory};
  submit_call(&action, release_workspace, workspace);
}

/* The host's original of a scalar that was just uploaded and that the region only reads, or null. Reading the device's
 * copy back would stall the queue. A scalar that an earlier region is still to copy out has no value on the host yet.
 */
static const char *unchanged_original(const struct plan *plan, const void *memory, size_t size) {
  if (!plan)
    return NULL;
  FOR_EACH_SPAN(span, plan) {
    bool is_read_only = (span->flags & (ACCGO_IMPLICIT | ACCGO_FROM | ACCGO_POINTER)) == ACCGO_IMPLICIT;
    bool is_same_data = span->host == span->base && span->device_base == memory && span->size == size;
    if (span->is_new_copy && is_read_only && is_same_data)
      return present_has_retired(this_thread.running->device, span->host, size) ? NULL : span->host;
  }
  return NULL;
}

void rt_accgo1_fetch(void *host, const void *memory, int64_t size) {
  const char *original = unchanged_original(this_thread.running->mapped, memory, (size_t)size);
  if (!original)
    original = unchanged_original(this_thread.running->snapshots, memory, (size_t)size);
  if (original) {
    memcpy(host, original, (size_t)size);
    return;
  }
  struct action action = running_action();
  /* A driver copies only from memory that it knows. */
  bool is_hosts = program_needs(ACCGO_UNIFIED) && !action.device->driver->owns(action.device, memory);
  if (!is_hosts)
    submit(&action, (struct operation){OPERATION_DOWNLOAD, host, memory, (size_t)size, NULL});
  if (action.stream)
    action.device->driver->finish(&action);
  else
    action_complete(&action);
  if (is_hosts)
    memcpy(host, memory, (size_t)size);
}

void rt_accgo1_present_range(const void *memory, void *limits) {
  const struct execution *execution = this_thread.running;
  present_range_at(execution->device, memory, execution->timestamp, limits);
}
