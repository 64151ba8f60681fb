/* Takes the core's operations. Consecutive transfers in one direction are gathered, so that copies.c can join them. */
#include "copies.h"
#include "host_work.h"

#include <stdlib.h>
#include <string.h>

/* The calls that finish some downloads. They are made after all of those, so that they do not keep them apart. */
struct download_calls {
  size_t count, capacity;
  struct operation *calls;
};

static _Thread_local struct gathered_work {
  struct action action; /* its device is null while nothing is gathered */
  enum operation_kind kind;
  struct copy_piece *pieces;
  size_t count, capacity;
  struct download_calls calls;
  struct host_range written; /* by the calls */
} gathered;

/* Returns an array that has room for one more element. */
static void *with_room(void *array, size_t count, size_t *capacity, size_t element_size) {
  if (count < *capacity)
    return array;
  *capacity = MAXIMUM(2 * count, 4);
  void *larger = allocate_aligned(*capacity * element_size, _Alignof(max_align_t));
  if (array)
    memcpy(larger, array, count * element_size);
  free(array);
  return larger;
}

static void make_download_calls(void *argument) {
  struct download_calls *list = argument;
  for (size_t i = 0; i < list->count; i++)
    list->calls[i].function(list->calls[i].target);
  free(list->calls);
  free(list);
}

void gpu_submit_gathered(void) {
  struct action action = gathered.action;
  if (!action.device)
    return;
  gathered.action.device = NULL;
  gpu_begin_work(&action);
  gpu_copy_pieces(&action, gathered.kind, gathered.pieces, gathered.count);
  if (gathered.calls.count > 0) {
    void *calls = memcpy(allocate_record(sizeof gathered.calls), &gathered.calls, sizeof gathered.calls);
    host_work_add(&action, make_download_calls, calls, gathered.written);
  }
  free(gathered.pieces);
  gathered = (struct gathered_work){0};
}

static void start_gathering(const struct action *action, enum operation_kind kind) {
  const struct action *earlier = &gathered.action;
  bool has_same_stream = earlier->device == action->device && earlier->stream == action->stream;
  if (has_same_stream && gathered.kind == kind && earlier->takes_snapshots == action->takes_snapshots)
    return;
  gpu_submit_gathered();
  gathered.action = *action;
  gathered.kind = kind;
}

static void gather_piece(const struct action *action, enum operation_kind kind, struct copy_piece piece) {
  if (piece.size == 0)
    return;
  start_gathering(action, kind);
  piece.position = gathered.count;
  gathered.pieces = with_room(gathered.pieces, gathered.count, &gathered.capacity, sizeof piece);
  gathered.pieces[gathered.count++] = piece;
}

static void gather_download_call(const struct action *action, const struct operation *call) {
  start_gathering(action, OPERATION_DOWNLOAD);
  struct download_calls *list = &gathered.calls;
  list->calls = with_room(list->calls, list->count, &list->capacity, sizeof *call);
  list->calls[list->count++] = *call;
  host_range_add(&gathered.written, call->source, call->size);
}

static void submit_plain_call(const struct action *action, const struct operation *call) {
  gpu_submit_gathered();
  if (action->stream)
    gpu_queue_call(action, call->function, call->target);
  else
    default_stream_call(call->function, call->target);
}

static void copy_truncated(char *buffer, size_t size, const char *text) {
  char *end = stpncpy(buffer, text, size - 1);
  *end = '\0';
}

/* Runs a region's host code, which launches its kernels into the action's stream. */
static void queue_kernels(const struct action *action, struct kernel kernel) {
  gpu_submit_gathered();
  struct gpu *gpu = gpu_enter(action);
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
  CUdeviceptr target = cuda_address(operation->target), source = cuda_address(operation->source);
  size_t size = operation->size;
  switch (operation->kind) {
  case OPERATION_UPLOAD:
    gather_piece(action, OPERATION_UPLOAD,
                 (struct copy_piece){.device = target, .size = size, .host = (char *)operation->source});
    break;
  case OPERATION_STORE:
    gather_piece(action, OPERATION_UPLOAD,
                 (struct copy_piece){.device = target, .size = sizeof(void *), .value = operation->source});
    break;
  case OPERATION_DOWNLOAD:
    gather_piece(action, OPERATION_DOWNLOAD,
                 (struct copy_piece){.device = source, .size = size, .host = operation->target});
    break;
  case OPERATION_ZERO:
    gather_piece(action, OPERATION_ZERO, (struct copy_piece){.device = target, .size = size});
    break;
  case OPERATION_COPY:
    gpu_submit_gathered();
    gpu_begin_work(action);
    CUDA_CALL(action, cuMemcpyAsync, target, source, size, nvidia_stream(action));
    break;
  case OPERATION_LAUNCH:
    queue_kernels(action, *(const struct kernel *)operation->source);
    break;
  case OPERATION_AWAIT:
    gpu_submit_gathered();
    gpu_await_queue(action, gpu_queue_of(operation->target));
    break;
  case OPERATION_CALL:
    if (size > 0)
      gather_download_call(action, operation);
    else
      submit_plain_call(action, operation);
    break;
  }
  if (!action->is_batched)
    nvidia_flush(action, true);
}

void nvidia_flush(const struct action *action, bool waits) {
  gpu_submit_gathered();
  if (waits && !action->stream)
    default_stream_finish(action->site);
  gpu_leave(action);
}
