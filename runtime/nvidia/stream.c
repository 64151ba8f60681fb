/* The queues of a GPU, which are CUDA streams. For an OPERATION_CALL an event is recorded, and whichever thread next
 * finds that event complete makes the call. A CUDA stream callback would stall the stream. */
#include "../core/entry_points.h"
#include "../core/queue.h"
#include "../core/selection.h"
#include "nvidia.h"

#include <stdlib.h>
#include <string.h>

struct pending_call {
  struct pending_call *next;
  CUevent event;
  void (*function)(void *);
  void *argument;
};

struct gpu_queue {
  struct gpu_queue *next;
  struct device *device;
  _Atomic(CUstream) stream;
  struct pending_call *first, **end;
};

/* Held while calls are made, so that a thread that has waited sees the effects of them all. */
static pthread_mutex_t gpu_queues_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gpu_queue *gpu_queues;
static atomic_int pending_calls;

static struct gpu_queue *queue_of(const void *stream) { return (struct gpu_queue *)stream; }

CUstream nvidia_stream(const struct action *action) { return action->stream ? queue_of(action->stream)->stream : NULL; }

struct stream *nvidia_open_stream(const struct action *action) {
  gpu_enter(action);
  CUstream stream = NULL;
  CUDA_CALL(action, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  struct gpu_queue *queue = allocate_record(sizeof *queue);
  queue->device = action->device;
  queue->stream = stream;
  queue->end = &queue->first;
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

static CUevent mark_queue(const struct accgo_site *site, const struct gpu_queue *queue) {
  struct action owner = {.device = queue->device, .site = site};
  CUevent event = NULL;
  gpu_enter(&owner);
  CUDA_CALL(&owner, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  CUDA_CALL(&owner, cuEventRecord, event, queue->stream);
  return event;
}

static void queue_call(const struct action *action, const struct operation *operation) {
  run_completed_calls(action); /* so that a host that never waits still gets its memory back */
  struct gpu_queue *queue = queue_of(action->stream);
  struct pending_call *call = allocate_record(sizeof *call);
  *call = (struct pending_call){NULL, mark_queue(action->site, queue), operation->function, operation->target};
  pthread_mutex_lock(&gpu_queues_lock);
  *queue->end = call;
  queue->end = &call->next;
  pending_calls++;
  pthread_mutex_unlock(&gpu_queues_lock);
}

static void await_queue(const struct action *action, CUstream stream, const struct gpu_queue *other) {
  CUevent event = mark_queue(action->site, other);
  gpu_enter(action);
  CUDA_CALL(action, cuStreamWaitEvent, stream, event, 0);
  CUDA_CALL(action, cuEventDestroy, event);
}

/* Stores a pointer by memsets, which unlike an async copy need no host memory that outlives the call. */
static void store_on_gpu(const struct action *action, CUdeviceptr target, uint64_t value) {
  CUstream stream = nvidia_stream(action);
  unsigned step = target % 4 == 0 ? 4 : 1;
  for (unsigned at = 0; at < sizeof value; at += step) {
    if (step == 4)
      CUDA_CALL(action, cuMemsetD32Async, target + at, (uint32_t)(value >> 8 * at), 1, stream);
    else
      CUDA_CALL(action, cuMemsetD8Async, target + at, (uint8_t)(value >> 8 * at), 1, stream);
  }
}

static void copy_truncated(char *buffer, size_t size, const char *text) {
  char *end = stpncpy(buffer, text, size - 1);
  *end = '\0';
}

/* Runs a region's host code, which launches its kernels into the action's stream. */
static void queue_kernels(const struct action *action, struct kernel kernel) {
  struct gpu *gpu = gpu_of(action->device);
  const struct execution *execution = &kernel.execution;
  pthread_mutex_lock(&gpu->lock);
  /* The strings are copied, since the library that has the region may be unloaded before an error is reported. */
  copy_truncated(gpu->last_file, sizeof gpu->last_file, action->site->file);
  gpu->last_line = action->site->line;
  copy_truncated(gpu->last_absent, sizeof gpu->last_absent, execution->absent_count ? execution->absent->name : "");
  pthread_mutex_unlock(&gpu->lock);
  kernel.execution.stream = action->stream;
  kernel_run_here(&kernel);
}

void nvidia_submit(const struct action *action, const struct operation *operation) {
  CUstream stream = nvidia_stream(action);
  CUdeviceptr target = cuda_address(operation->target), source = cuda_address(operation->source);
  gpu_enter(action);
  switch (operation->kind) {
  case OPERATION_UPLOAD:
    CUDA_CALL(action, cuMemcpyHtoDAsync, target, operation->source, operation->size, stream);
    break;
  case OPERATION_DOWNLOAD:
    CUDA_CALL(action, cuMemcpyDtoHAsync, operation->target, source, operation->size, stream);
    break;
  case OPERATION_COPY:
    CUDA_CALL(action, cuMemcpyAsync, target, source, operation->size, stream);
    break;
  case OPERATION_ZERO:
    CUDA_CALL(action, cuMemsetD8Async, target, 0, operation->size, stream);
    break;
  case OPERATION_STORE:
    store_on_gpu(action, target, source);
    break;
  case OPERATION_LAUNCH:
    queue_kernels(action, *(const struct kernel *)operation->source);
    break;
  case OPERATION_AWAIT:
    await_queue(action, stream, queue_of(operation->target));
    break;
  case OPERATION_CALL:
    if (action->stream) {
      queue_call(action, operation);
    } else {
      CUDA_CALL(action, cuStreamSynchronize, stream);
      operation->function(operation->target);
    }
    return;
  }
  if (!action->stream)
    CUDA_CALL(action, cuStreamSynchronize, stream);
}

bool nvidia_is_idle(const struct action *action) {
  gpu_enter(action);
  bool idle = is_done(action, "cuStreamQuery", cuda.cuStreamQuery(nvidia_stream(action)));
  run_completed_calls(action);
  return idle;
}

void nvidia_finish(const struct action *action) {
  gpu_enter(action);
  CUDA_CALL(action, cuStreamSynchronize, nvidia_stream(action));
  run_completed_calls(action);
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
  await_queue(&action, stream, queue_of(action.stream));
  queue_of(action.stream)->stream = stream;
  return 1;
}
