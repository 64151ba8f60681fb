/* The queues of a GPU, which are CUDA streams. For a call that can be late, such as one that releases memory, an event
 * is recorded, and whichever thread next finds that event complete makes the call. A host function would stall the
 * stream. */
#include "../core/entry_points.h"
#include "../core/queue.h"
#include "../selection/selection.h"
#include "nvidia.h"

#include <stdlib.h>

struct pending_call {
  struct pending_call *next;
  CUevent event;
  void (*function)(void *);
  void *argument;
};

/* Held while calls are made, so that a thread that has waited sees the effects of them all. */
static pthread_mutex_t gpu_queues_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gpu_queue *gpu_queues;
static atomic_int pending_calls;

CUstream nvidia_stream(const struct action *action) {
  return action->stream ? gpu_queue_of(action->stream)->stream : NULL;
}

struct stream *nvidia_open_stream(const struct action *action) {
  gpu_enter(action);
  CUstream stream = NULL;
  CUDA_CALL(action, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  struct gpu_queue *queue = allocate_record(sizeof *queue);
  queue->device = action->device;
  queue->stream = stream;
  queue->end = &queue->first;
  pthread_mutex_init(&queue->buffers_lock, NULL);
  pthread_mutex_lock(&gpu_queues_lock);
  queue->next = gpu_queues;
  gpu_queues = queue;
  pthread_mutex_unlock(&gpu_queues_lock);
  return (struct stream *)queue;
}

static bool is_done(const struct action *action, const char *call, CUresult result) {
  if (result != CUDA_ERROR_NOT_READY)
    gpu_check(action, call, result);
  return result != CUDA_ERROR_NOT_READY;
}

/* Makes the calls whose events are complete. It looks at every queue, since the action's may have waited for any. */
static void run_completed_calls(const struct action *action) {
  if (pending_calls == 0)
    return;
  pthread_mutex_lock(&gpu_queues_lock);
  for (struct gpu_queue *queue = gpu_queues; queue; queue = queue->next) {
    struct action owner = {.device = queue->device, .site = action->site};
    while (queue->first) {
      struct pending_call *call = queue->first;
      gpu_enter(&owner);
      if (!is_done(&owner, "cuEventQuery", cuda.cuEventQuery(call->event)))
        break;
      CUDA_CALL(&owner, cuEventDestroy, call->event);
      queue->first = call->next;
      if (!queue->first)
        queue->end = &queue->first;
      call->function(call->argument);
      free(call);
      pending_calls--;
    }
  }
  pthread_mutex_unlock(&gpu_queues_lock);
  gpu_enter(action);
}

static CUevent mark_stream(const struct accgo_site *site, struct device *device, CUstream stream) {
  struct action owner = {.device = device, .site = site};
  CUevent event = NULL;
  gpu_enter(&owner);
  CUDA_CALL(&owner, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  CUDA_CALL(&owner, cuEventRecord, event, stream);
  return event;
}

void gpu_queue_call(const struct action *action, void (*function)(void *), void *argument) {
  run_completed_calls(action); /* so that a host that never waits still gets its memory back */
  struct gpu_queue *queue = gpu_queue_of(action->stream);
  struct pending_call *call = allocate_record(sizeof *call);
  *call = (struct pending_call){NULL, mark_stream(action->site, queue->device, queue->stream), function, argument};
  pthread_mutex_lock(&gpu_queues_lock);
  *queue->end = call;
  queue->end = &call->next;
  pending_calls++;
  pthread_mutex_unlock(&gpu_queues_lock);
}

/* Makes a stream of the action's GPU wait for what a stream of any GPU holds now. */
static void await_stream(const struct action *action, CUstream stream, struct device *device, CUstream other) {
  CUevent event = mark_stream(action->site, device, other);
  gpu_enter(action);
  CUDA_CALL(action, cuStreamWaitEvent, stream, event, 0);
  CUDA_CALL(action, cuEventDestroy, event);
}

void gpu_await_queue(const struct action *action, const struct gpu_queue *other) {
  await_stream(action, nvidia_stream(action), other->device, other->stream);
}

void gpu_begin_work(const struct action *action) {
  if (!action->stream)
    default_stream_begin(action);
  struct gpu *gpu = gpu_enter(action);
  if (!action->stream)
    return;
  gpu_queue_of(action->stream)->has_work = true;
  /* Another thread's directive makes data present, and releases memory, before it waits for the default stream. */
  if (gpu->unfinished_threads > 0)
    await_stream(action, nvidia_stream(action), action->device, NULL);
}

/* A queue that was finished before the driver shut down is finished still. */
static bool is_idle_for_good(const struct action *action) {
  return !gpu_queue_of(action->stream)->has_work && nvidia_is_lost();
}

bool nvidia_is_idle(const struct action *action) {
  if (is_idle_for_good(action))
    return true;
  gpu_submit_gathered();
  gpu_enter(action);
  bool idle = is_done(action, "cuStreamQuery", cuda.cuStreamQuery(nvidia_stream(action)));
  run_completed_calls(action);
  gpu_leave(action);
  return idle;
}

void nvidia_finish(const struct action *action) {
  if (is_idle_for_good(action))
    return;
  gpu_submit_gathered();
  gpu_enter(action);
  gpu_queue_of(action->stream)->has_work = false;
  CUDA_CALL(action, cuStreamSynchronize, nvidia_stream(action));
  run_completed_calls(action);
  gpu_leave(action);
}

void gpu_release_queue_buffers(const struct device *device) {
  for (int slot = 0; slot < QUEUE_SLOTS; slot++) {
    struct gpu_queue *queue = gpu_queue_of(device->streams[slot]);
    if (!queue)
      continue;
    pthread_mutex_lock(&queue->buffers_lock);
    if (queue->uploads)
      pinned_release(queue->uploads);
    if (queue->relay)
      pinned_release(queue->relay);
    queue->uploads = queue->relay = NULL;
    pthread_mutex_unlock(&queue->buffers_lock);
  }
}

void *rt_acc_get_cuda_stream(int async) {
  struct action action = action_begin(THIS_ROUTINE, async);
  if (action.device->driver != &nvidia_driver)
    return NULL;
  gpu_enter(&action);
  return nvidia_stream(&action);
}

/* The old stream is kept, since the program may have asked for it. */
int rt_acc_set_cuda_stream(int async, void *stream) {
  struct action action = action_begin(THIS_ROUTINE, async);
  if (action.device->driver != &nvidia_driver || !action.stream)
    return 0;
  await_stream(&action, stream, action.device, nvidia_stream(&action));
  gpu_queue_of(action.stream)->stream = stream;
  return 1;
}
