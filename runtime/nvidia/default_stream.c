/* Work without 'async' goes to the default stream, as cuBLAS's does. A directive puts all its work there and then waits
 * once. This keeps what a thread has to do after that wait. */
#include "nvidia.h"

#include <stdlib.h>

struct deferred_call {
  struct deferred_call *next;
  void (*function)(void *);
  void *argument;
};

static _Thread_local struct unfinished_work {
  struct device *device; /* null if the thread has waited for all its work */
  struct deferred_call *first, *last;
  struct pinned_buffer *buffer;
} unfinished;

void default_stream_begin(const struct action *action) {
  if (unfinished.device == action->device)
    return;
  default_stream_finish(action->site);
  unfinished.device = action->device;
  gpu_of(action->device)->unfinished_threads++;
}

void default_stream_call(void (*function)(void *), void *argument) {
  if (!unfinished.device) {
    function(argument);
    return;
  }
  struct deferred_call *call = allocate_record(sizeof *call);
  *call = (struct deferred_call){NULL, function, argument};
  *(unfinished.last ? &unfinished.last->next : &unfinished.first) = call;
  unfinished.last = call;
}

void default_stream_finish(const struct accgo_site *site) {
  struct unfinished_work work = unfinished;
  if (!work.device)
    return;
  unfinished = (struct unfinished_work){0};
  struct action action = synchronous_action(work.device, site);
  struct gpu *gpu = gpu_enter(&action);
  CUDA_CALL(&action, cuStreamSynchronize, NULL);
  gpu->unfinished_threads--;
  for (struct deferred_call *call = work.first, *next; call; call = next) {
    next = call->next;
    call->function(call->argument);
    free(call);
  }
  if (work.buffer)
    pinned_release(work.buffer);
}

void default_stream_drain(const struct action *action) {
  default_stream_finish(action->site);
  default_stream_begin(action);
}

char *default_stream_buffer(const struct action *action, size_t size) {
  char *bytes = pinned_cut(unfinished.buffer, size);
  if (bytes)
    return bytes;
  struct pinned_buffer *buffer = unfinished.buffer ? pinned_try_take(action) : pinned_take(action);
  if (!buffer) {
    default_stream_drain(action);
    buffer = pinned_take(action);
  }
  if (unfinished.buffer)
    default_stream_call(pinned_release, unfinished.buffer);
  unfinished.buffer = buffer;
  return pinned_cut(buffer, size);
}
