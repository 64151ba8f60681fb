/* A queue of the sim device: a ring of operations, and a thread that performs them. */
#include "../core/error.h"
#include "../cpu/floating.h"
#include "../cpu/host_memory.h"
#include "sim.h"

#include <string.h>

/* A host that gets this far ahead waits, as it would for a GPU. */
enum { STREAM_DEPTH = 4096 };

struct stream {
  pthread_mutex_t lock;
  pthread_cond_t has_work, has_progressed;
  uint64_t submitted, completed;
  struct queued {
    struct operation operation;
    uint64_t awaited; /* for OPERATION_AWAIT, how many the other stream must have completed */
    uint64_t modes;   /* the floating-point modes of the thread that submitted it */
  } ring[STREAM_DEPTH];
};

static uint64_t count_submitted(struct stream *stream) {
  pthread_mutex_lock(&stream->lock);
  uint64_t count = stream->submitted;
  pthread_mutex_unlock(&stream->lock);
  return count;
}

static void await_completed(struct stream *stream, uint64_t count) {
  pthread_mutex_lock(&stream->lock);
  while (stream->completed < count)
    pthread_cond_wait(&stream->has_progressed, &stream->lock);
  pthread_mutex_unlock(&stream->lock);
}

static void perform(const struct queued *queued) {
  const struct operation *operation = &queued->operation;
  if (operation->kind == OPERATION_AWAIT)
    await_completed(operation->target, queued->awaited);
  else
    host_perform(operation);
}

static void *stream_main(void *argument) {
  struct stream *stream = argument;
  pthread_mutex_lock(&stream->lock);
  for (;;) {
    while (stream->completed == stream->submitted)
      pthread_cond_wait(&stream->has_work, &stream->lock);
    const struct queued *next = &stream->ring[stream->completed % STREAM_DEPTH];
    pthread_mutex_unlock(&stream->lock);
    if (next->operation.kind == OPERATION_LAUNCH)
      set_floating_modes(next->modes);
    perform(next);
    pthread_mutex_lock(&stream->lock);
    stream->completed++;
    pthread_cond_broadcast(&stream->has_progressed);
  }
  return NULL;
}

struct stream *sim_open_stream(const struct action *action) {
  struct stream *stream = allocate_record(sizeof *stream);
  pthread_mutex_init(&stream->lock, NULL);
  pthread_cond_init(&stream->has_work, NULL);
  pthread_cond_init(&stream->has_progressed, NULL);
  int error = thread_start(stream_main, stream);
  if (error)
    fail(action->site, acc_error_system, "cannot start a thread for an async queue: %s", strerror(error));
  return stream;
}

void sim_submit(const struct action *action, const struct operation *operation) {
  struct stream *stream = action->stream;
  struct queued queued = {.operation = *operation, .modes = floating_modes()};
  if (operation->kind == OPERATION_AWAIT)
    queued.awaited = count_submitted(operation->target);
  if (!stream) {
    perform(&queued);
    return;
  }
  pthread_mutex_lock(&stream->lock);
  while (stream->submitted - stream->completed == STREAM_DEPTH)
    pthread_cond_wait(&stream->has_progressed, &stream->lock);
  stream->ring[stream->submitted++ % STREAM_DEPTH] = queued;
  pthread_mutex_unlock(&stream->lock);
  pthread_cond_signal(&stream->has_work);
}

bool sim_is_idle(const struct action *action) {
  struct stream *stream = action->stream;
  pthread_mutex_lock(&stream->lock);
  bool idle = stream->completed == stream->submitted;
  pthread_mutex_unlock(&stream->lock);
  return idle;
}

void sim_finish(const struct action *action) { await_completed(action->stream, count_submitted(action->stream)); }
