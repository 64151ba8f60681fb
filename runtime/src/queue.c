#include "queue.h"
#include "error.h"
#include "events.h"
#include "sanitizer.h"

#include <inttypes.h>
#include <stdlib.h>

int64_t async_value(const struct accgo_site *site, int64_t argument) {
  if (argument >= 0 || argument == ACCGO_ASYNC_SYNC)
    return argument;
  if (argument == ACCGO_ASYNC_NOVAL)
    return this_thread.default_async;
  if (argument == acc_async_default)
    return 0;
  fail(site, acc_error_invalid_async,
       "the async argument is %" PRId64
       ", but must be a queue number from 0, acc_async_noval or acc_async_sync",
       argument);
}

/* Null if the queue has never been used. */
static struct stream *stream_of(struct device *device, int64_t value) {
  struct stream *stream = value < 0 ? NULL : device->streams[value % QUEUE_COUNT];
  if (stream)
    sanitizer_acquire(device->streams);
  return stream;
}

struct action action_on(struct device *device, const struct accgo_site *site, int64_t async) {
  int64_t value = async_value(site, async);
  if (value >= 0 && is_separate(device) && !stream_of(device, value)) {
    pthread_mutex_lock(&device->lock);
    if (!stream_of(device, value)) {
      struct stream *stream =
          device->driver->open_stream(&(struct action){device, site, value, NULL});
      sanitizer_release(device->streams);
      device->streams[value % QUEUE_COUNT] = stream;
    }
    pthread_mutex_unlock(&device->lock);
  }
  return (struct action){device, site, value, stream_of(device, value)};
}

struct action action_begin(const struct accgo_site *site, int64_t async) {
  return action_on(device_current(site), site, async);
}

void action_wait(const struct action *action, struct device *device, int64_t argument) {
  int64_t value = async_value(action->site, argument);
  struct stream *stream = stream_of(device, value);
  if (action->async != ACCGO_ASYNC_SYNC) {
    if (stream && stream != action->stream)
      submit(action, (struct operation){.kind = OPERATION_AWAIT, .target = stream});
    return;
  }
  struct action waiting = {device, action->site, value, stream};
  void *tool_info = event_plain(&waiting, acc_ev_wait_start, false, NULL);
  if (stream)
    device->driver->finish(&waiting);
  event_plain(&waiting, acc_ev_wait_end, false, tool_info);
}

void action_wait_all(const struct action *action, struct device *device) {
  bool has_waited = false;
  for (int queue = 0; queue < QUEUE_COUNT && is_separate(device); queue++) {
    if (stream_of(device, queue)) {
      action_wait(action, device, queue);
      has_waited = true;
    }
  }
  if (!has_waited) /* tools still see the wait */
    action_wait(action, device, ACCGO_ASYNC_SYNC);
}

void action_wait_clause(const struct action *action, const struct accgo_directive *directive) {
  if (directive->wait_count == 0)
    return;
  struct device *device = device_numbered(action->site, directive->wait_device);
  if (directive->wait_count == ACCGO_WAIT_ALL)
    action_wait_all(action, device);
  for (int64_t i = 0; i < directive->wait_count; i++)
    action_wait(action, device, directive->waits[i]);
}

bool queue_is_idle(struct device *device, const struct accgo_site *site, int64_t value) {
  struct action action = {device, site, value, stream_of(device, value)};
  return !action.stream || device->driver->is_idle(&action);
}

bool queues_are_idle(struct device *device, const struct accgo_site *site) {
  for (int queue = 0; queue < QUEUE_COUNT; queue++)
    if (!queue_is_idle(device, site, queue))
      return false;
  return true;
}

void queues_finish(struct device *device, const struct accgo_site *site) {
  for (int queue = 0; queue < QUEUE_COUNT; queue++) {
    struct action action = {device, site, queue, stream_of(device, queue)};
    if (action.stream)
      device->driver->finish(&action);
  }
}

struct countdown {
  atomic_int remaining;
  void (*function)(void *);
  void *argument;
};

static void count_down(void *data) {
  struct countdown *countdown = data;
  sanitizer_release(countdown);
  if (--countdown->remaining > 0)
    return;
  sanitizer_acquire(countdown);
  countdown->function(countdown->argument);
  free(countdown);
}

void queues_then(const struct action *action, void (*function)(void *), void *argument) {
  struct device *device = action->device;
  struct countdown *countdown = allocate_record(sizeof *countdown);
  countdown->remaining = 1;
  countdown->function = function;
  countdown->argument = argument;
  struct operation call = {.kind = OPERATION_CALL, .function = count_down, .target = countdown};
  /* The checker's queues are always idle, but it takes a look at one for a wait. */
  for (int queue = 0; queue < QUEUE_COUNT && !IS_CHECKED; queue++) {
    if (!queue_is_idle(device, action->site, queue)) {
      countdown->remaining++;
      submit(&(struct action){device, action->site, queue, stream_of(device, queue)}, call);
    }
  }
  count_down(countdown);
}
