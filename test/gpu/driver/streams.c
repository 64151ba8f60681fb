// Work is done as late as the rules allow, so that a missing wait gives a wrong answer.
#include "streams.h"

_Thread_local bool is_in_host_function;

struct CUevent_st {
  CUcontext context;
  CUstream stream;
  uint64_t count, time;
  bool is_destroyed, is_timed;
};

struct work {
  struct work *next;
  struct copy copy;
  char *staged;
  CUhostFn function;
  void *argument;
  struct CUevent_st awaited;
  struct launch *launch;
};

CUstream resolve(CUstream stream) {
  require(!stream || stream->context == current, "the stream belongs to another context");
  return stream ? stream : current->streams;
}

static void run_host_function(const struct work *work, CUcontext context) {
  is_in_host_function = true;
  if (context->fault == CUDA_SUCCESS)
    work->function(work->argument);
  is_in_host_function = false;
}

static void complete(CUstream stream, uint64_t count) {
  for (; stream->completed < count; stream->completed++) {
    struct work *work = stream->first;
    if (work->awaited.stream)
      complete(work->awaited.stream, work->awaited.count);
    else if (work->launch)
      run_launch(work->launch, stream->context);
    else if (work->function)
      run_host_function(work, stream->context);
    else
      perform_copy(&work->copy);
    stream->first = work->next;
    free(work->staged);
    free(work);
  }
}

CUresult wait_for_stream(CUstream stream) {
  calls.waits++;
  complete(stream, stream->submitted);
  return stream->context->fault;
}

void wait_for_context(void) {
  calls.waits++;
  for (int i = 0; i <= current->stream_count; i++)
    complete(&current->streams[i], current->streams[i].submitted);
}

static CUresult add_work(CUstream stream, struct work work) {
  stream = resolve(stream);
  struct work *added = memcpy(malloc(sizeof work), &work, sizeof work);
  *(stream->first ? &stream->last->next : &stream->first) = added;
  stream->last = added;
  stream->submitted++;
  return CUDA_SUCCESS;
}

CUresult queue_launch(CUstream stream, struct launch *launch) {
  return add_work(stream, (struct work){.launch = launch});
}

CUresult queue_copy(CUstream stream, struct copy copy, char *staged) {
  return add_work(stream, (struct work){.copy = copy, .staged = staged});
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument) {
  BEGIN(true);
  return add_work(stream, (struct work){.function = function, .argument = argument});
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  BEGIN(true);
  require(flags == CU_STREAM_NON_BLOCKING, "the stream would wait for the default one");
  *stream = &current->streams[++current->stream_count];
  (*stream)->context = current;
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  BEGIN(true);
  stream = resolve(stream);
  if (!stream->first)
    return CUDA_SUCCESS;
  // Polling must end, but the few questions that releasing memory asks must not do all the work.
  static unsigned questions;
  if (++questions % 16 == 0)
    complete(stream, stream->completed + 1);
  return CUDA_ERROR_NOT_READY;
}

CUresult cuStreamSynchronize(CUstream stream) {
  BEGIN(true);
  return wait_for_stream(resolve(stream));
}

CUresult cuCtxSynchronize(void) {
  BEGIN(true);
  wait_for_context();
  return current->fault;
}

static CUevent live(CUevent event) {
  require(event && !event->is_destroyed, "the event does not exist");
  return event;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  BEGIN(true);
  require(flags == CU_EVENT_DISABLE_TIMING || getenv("ACCGO_TIME"), "timing makes an event slow");
  *event = calloc(1, sizeof **event);
  (*event)->context = current;
  (*event)->is_timed = flags != CU_EVENT_DISABLE_TIMING;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  BEGIN(true);
  require(live(event)->context == current, "the event belongs to another context");
  calls.events++;
  event->stream = resolve(stream);
  event->count = event->stream->submitted;
  static _Atomic uint64_t clock;
  event->time = clock++;
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  BEGIN(true);
  require(live(event)->stream, "the event was never recorded");
  return event->stream->completed < event->count ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  BEGIN(true);
  require(live(event)->stream && flags == 0, "the event was never recorded");
  return add_work(stream, (struct work){.awaited = *event});
}

CUresult cuEventDestroy(CUevent event) {
  BEGIN(true);
  live(event)->is_destroyed = true;
  return CUDA_SUCCESS;
}

// The runtime asks for the old symbol, which every driver has. Events are 1 ms apart.
CUresult elapsed_time(float *milliseconds, CUevent start,
                      CUevent end) __asm__("cuEventElapsedTime");
CUresult elapsed_time(float *milliseconds, CUevent start, CUevent end) {
  BEGIN(true);
  require(live(start)->is_timed && live(end)->is_timed, "the event has no time");
  require(end->stream->completed >= end->count, "the event has not happened");
  *milliseconds = (float)end->time - (float)start->time;
  return CUDA_SUCCESS;
}
