/* The runtime's state for each thread, and the starting of its own threads. */
#ifndef ACCGO_THREAD_H
#define ACCGO_THREAD_H

#include "components.h"

#include <pthread.h>
#include <time.h>

/* A pointer that a region was given although its target is not on the device. */
struct absent_pointer {
  const char *name;
  const char *host;
};

/* One run of a compute region. */
struct execution {
  struct device *device;
  const struct accgo_site *site;
  struct stream *stream; /* where its kernels go, or null if that needs no queue */
  uint64_t timestamp;    /* the present table's clock when it was queued */
  /* The directive's mapped and firstprivate data. They are null unless the region runs before its directive returns,
   * when the host cannot have changed the originals. */
  const struct plan *mapped, *snapshots;
  size_t absent_count;
  struct absent_pointer *absent;
};

/* The largest launch of a region: gangs on a CPU, or else blocks of threads. */
struct launch_shape {
  int64_t gangs, threads;
};

struct thread_state {
  const struct execution *running;               /* null outside regions */
  bool in_gang;                                  /* if so, nested gangs run on this thread */
  bool mutes_callbacks;                          /* by acc_toggle_per_thread */
  int id;                                        /* counted from 1, and 0 until a tool needs it */
  struct device *device;                         /* the current device, or null until there is one */
  struct device *selected_by_type[DRIVER_COUNT]; /* the device last selected of each type, or null */
  int64_t gang;                                  /* the one that is running, if the program needs ACCGO_GANG_NUMBERS */
  bool has_default_async;                        /* whether the program has set default_async */
  int64_t default_async;
  struct launch_shape shape; /* the profiler resets it */
};

extern _Thread_local struct thread_state this_thread;

/* Starts a detached thread with a large stack. Returns 0 or an errno value. */
int thread_start(void *(*body)(void *), void *argument);

/* Called while the runtime has no threads: at start-up, and in the child of a fork. If the main thread later leaves by
 * pthread_exit, the runtime's threads will then not keep the process alive. */
void threads_begin(void);

void recursive_mutex_init(pthread_mutex_t *mutex);

static inline int64_t monotonic_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline void spin_pause(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

#endif
