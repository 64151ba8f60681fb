#include "process.h"
#include "checker_table.h"
#include "entry_points.h"
#include "error.h"
#include "events.h"
#include "managed.h"
#include "queue.h"
#include "sanitizer.h"
#include "tools.h"

#include <stdlib.h>

pthread_mutex_t setup_lock;

static atomic_bool is_exiting;

bool process_is_exiting(void) { return is_exiting; }

void process_finish_work(void) {
  if (this_thread.running || is_failing())
    return;
  FOR_EACH_DEVICE(device)
    queues_finish(device, NULL);
}

static void before_exit(void) {
  process_finish_work();
  is_exiting = true;
  event_runtime_shutdown();
}

/* The child has no queue threads, so it starts with no queued work. A fork from within a region skips all this, since
 * it might be waiting for itself. */
static void before_fork(void) {
  if (this_thread.running)
    return;
  pthread_mutex_lock(&setup_lock);
  FOR_EACH_DEVICE(device)
    pthread_mutex_lock(&device->lock);
  process_finish_work();
  /* Only open devices have queues. Locking every slot would also hang LLVM 19's ThreadSanitizer, which cannot track
   * more than 64 locks in a thread. */
  FOR_EACH_DEVICE(device)
    if (device->is_open)
      pthread_mutex_lock(&device->table.queue_lock);
}

static void unlock_after_fork(void) {
  if (this_thread.running)
    return;
  FOR_EACH_DEVICE(device) {
    if (device->is_open)
      pthread_mutex_unlock(&device->table.queue_lock);
    pthread_mutex_unlock(&device->lock);
  }
  pthread_mutex_unlock(&setup_lock);
}

/* A recursive lock cannot be released by the child, whose thread has another id. It tries all the same, or
 * ThreadSanitizer would take the new locks to be held. */
static void after_fork_in_child(void) {
  unlock_after_fork();
  recursive_mutex_init(&setup_lock);
  devices_create();
  FOR_EACH_DEVICE(device)
    for (int queue = 0; queue < QUEUE_SLOTS; queue++) {
      sanitizer_ignore_leak(device->streams[queue]);
      device->streams[queue] = NULL;
    }
  for (int type = 0; type < DRIVER_COUNT; type++)
    if (driver_at(type)->after_fork)
      driver_at(type)->after_fork();
  threads_begin();
}

static void prepare_once(void) {
  recursive_mutex_init(&setup_lock);
  devices_create();
  threads_begin();
  managed_prepare_for_forks();
  pthread_atfork(before_fork, unlock_after_fork, after_fork_in_child);
}

void process_prepare(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_once);
}

const void *rt_accgo1_checker(void) { return checker() ? checker()->hooks() : NULL; }

static _Thread_local bool is_starting;

static void start_once(void) {
  is_starting = true;
  process_prepare();
  components()->start_profiler();
  load_tools();
  /* After the tools' own handlers, so that it runs before them. */
  atexit(before_exit);
  is_starting = false;
}

void process_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!is_starting) /* a tool may call library routines as it registers */
    pthread_once(&once, start_once);
}
