#include "host_work.h"

#include <stdlib.h>

struct host_work {
  struct host_work *next, **link; /* link points at this one */
  struct host_range written;
  void (*function)(void *); /* or null */
  void *argument;
};

/* The driver's thread takes this, so CUDA is never called under it. */
static pthread_mutex_t host_work_lock = PTHREAD_MUTEX_INITIALIZER;
static struct host_work *pending_host_work;
/* Has all that the pending work writes, so that most uploads need no search. */
static struct host_range pending_writes;

static struct host_work *new_host_work(void (*function)(void *), void *argument, struct host_range written) {
  struct host_work *work = allocate_record(sizeof *work);
  pthread_mutex_lock(&host_work_lock);
  *work = (struct host_work){pending_host_work, &pending_host_work, written, function, argument};
  if (work->next)
    work->next->link = &work->next;
  else
    pending_writes = (struct host_range){0};
  if (written.end)
    host_range_add(&pending_writes, (const void *)written.start, written.end - written.start);
  pending_host_work = work;
  pthread_mutex_unlock(&host_work_lock);
  return work;
}

static void do_host_work(void *argument) {
  struct host_work *work = argument;
  if (work->function)
    work->function(work->argument);
  pthread_mutex_lock(&host_work_lock);
  *work->link = work->next;
  if (work->next)
    work->next->link = work->link;
  pthread_mutex_unlock(&host_work_lock);
  free(work);
}

void host_work_add(const struct action *action, void (*function)(void *), void *argument, struct host_range written) {
  struct host_work *work = new_host_work(function, argument, written);
  if (action->stream)
    CUDA_CALL(action, cuLaunchHostFunc, nvidia_stream(action), do_host_work, work);
  else
    default_stream_call(do_host_work, work);
}

void host_work_note_download(const struct action *action, struct host_range written) {
  gpu_queue_call(action, do_host_work, new_host_work(NULL, NULL, written));
}

static bool ranges_overlap(struct host_range a, struct host_range b) { return a.start < b.end && b.start < a.end; }

bool host_work_may_write(struct host_range range) {
  pthread_mutex_lock(&host_work_lock);
  const struct host_work *work = ranges_overlap(pending_writes, range) ? pending_host_work : NULL;
  while (work && !ranges_overlap(work->written, range))
    work = work->next;
  pthread_mutex_unlock(&host_work_lock);
  return work != NULL;
}
