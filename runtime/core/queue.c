#include "queue.h"
#include "checker_table.h"
#include "error.h"
#include "events.h"
#include "sanitizer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int64_t async_value(const struct accgo_site *site, int64_t argument) {
  if (argument >= 0 || argument == ACCGO_ASYNC_SYNC)
    return argument;
  if (argument == ACCGO_ASYNC_NOVAL && this_thread.has_default_async)
    return this_thread.default_async;
  if (argument == ACCGO_ASYNC_NOVAL || argument == acc_async_default)
    return checker() ? BARE_ASYNC : 0;
  fail(site, acc_error_invalid_async,
       "the async argument is %" PRId64 ", but must be a queue number from 0, acc_async_noval or acc_async_sync",
       argument);
}

int queue_slot(int64_t value) { return value == BARE_ASYNC && checker() ? QUEUE_COUNT : (int)(value % QUEUE_COUNT); }

/* An async value of the next queue, or -1 after the last. */
static int64_t queue_after(int64_t value) {
  if (value == QUEUE_COUNT - 1)
    return checker() ? BARE_ASYNC : -1;
  return value == BARE_ASYNC ? -1 : value + 1;
}

/* Null if the queue has never been used. */
static struct stream *stream_of(struct device *device, int64_t value) {
  struct stream *stream = value < 0 ? NULL : device->streams[queue_slot(value)];
  if (stream)
    sanitizer_acquire(device->streams);
  return stream;
}

struct action action_on(struct device *device, const struct accgo_site *site, int64_t async) {
  int64_t value = async_value(site, async);
  if (value >= 0 && has_separate_memory(device) && !stream_of(device, value)) {
    pthread_mutex_lock(&device->lock);
    if (!stream_of(device, value)) {
      struct stream *stream =
          device->driver->open_stream(&(struct action){.device = device, .site = site, .async = value});
      sanitizer_release(device->streams);
      device->streams[queue_slot(value)] = stream;
    }
    pthread_mutex_unlock(&device->lock);
  }
  return (struct action){.device = device, .site = site, .async = value, .stream = stream_of(device, value)};
}

void action_wait(const struct action *action, struct device *device, int64_t argument) {
  int64_t value = async_value(action->site, argument);
  struct stream *stream = stream_of(device, value);
  if (action->async != ACCGO_ASYNC_SYNC) {
    if (stream && stream != action->stream)
      submit(action, (struct operation){.kind = OPERATION_AWAIT, .target = stream});
    return;
  }
  struct action waiting = {.device = device, .site = action->site, .async = value, .stream = stream};
  void *tool_info = event_plain(&waiting, acc_ev_wait_start, false, NULL);
  if (stream)
    device->driver->finish(&waiting);
  event_plain(&waiting, acc_ev_wait_end, false, tool_info);
}

void action_wait_all(const struct action *action, struct device *device) {
  bool has_waited = false;
  for (int64_t queue = 0; queue >= 0 && has_separate_memory(device); queue = queue_after(queue)) {
    if (stream_of(device, queue)) {
      action_wait(action, device, queue);
      has_waited = true;
    }
  }
  if (!has_waited) /* tools still see the wait */
    action_wait(action, device, ACCGO_ASYNC_SYNC);
}

bool queue_is_idle(struct device *device, const struct accgo_site *site, int64_t value) {
  struct action action = {.device = device, .site = site, .async = value, .stream = stream_of(device, value)};
  return !action.stream || device->driver->is_idle(&action);
}

bool queues_are_idle(struct device *device, const struct accgo_site *site) {
  for (int64_t queue = 0; queue >= 0; queue = queue_after(queue))
    if (!queue_is_idle(device, site, queue))
      return false;
  return true;
}

void queues_finish(struct device *device, const struct accgo_site *site) {
  for (int64_t queue = 0; queue >= 0; queue = queue_after(queue)) {
    struct action action = {.device = device, .site = site, .async = queue, .stream = stream_of(device, queue)};
    if (action.stream)
      device->driver->finish(&action);
  }
}

/* A call that is made when the last of several queues reaches it. */
struct countdown {
  atomic_int remaining;
  void (*function)(void *);
  void *argument;
};

static void count_down(void *data) {
  struct countdown *countdown = data;
  sanitizer_release(countdown);
  bool is_last = atomic_fetch_sub(&countdown->remaining, 1) == 1;
  if (!is_last)
    return;
  sanitizer_acquire(countdown);
  countdown->function(countdown->argument);
  free(countdown);
}

void queues_call_when_done(const struct action *action, void (*function)(void *), void *argument) {
  struct device *device = action->device;
  struct countdown *countdown = allocate_record(sizeof *countdown);
  countdown->remaining = 1;
  countdown->function = function;
  countdown->argument = argument;
  /* The checker's queues are always idle, and it would count a test of one as the program's wait for it. */
  for (int queue = 0; queue < QUEUE_COUNT && !checker(); queue++) {
    if (!queue_is_idle(device, action->site, queue)) {
      countdown->remaining++;
      submit_call(
          &(struct action){.device = device, .site = action->site, .async = queue, .stream = stream_of(device, queue)},
          count_down, countdown);
    }
  }
  count_down(countdown);
}

void *device_allocate(const struct action *action, size_t size, const void *align_like) {
  struct device *device = action->device;
  void *memory = device->driver->allocate(action, size, align_like);
  if (memory)
    return memory;
  queues_finish(device, action->site);
  return device->driver->allocate(action, size, align_like);
}

void device_move_bytes(const struct action *action, enum operation_kind kind, void *target, const void *source,
                       size_t size) {
  /* The checker has done its queues' work already, and would take this for the program's wait and the program's copy.
   */
  if (is_checked(action->device)) {
    memcpy(target, source, size);
    return;
  }
  struct action at_once = synchronous_action(action->device, action->site);
  queues_finish(action->device, action->site);
  submit(&at_once, (struct operation){kind, target, source, size, NULL});
}
