/* Tells the profiler when a GPU's queue really came to a point, by way of CUDA's events. */
#include "../core/library.h"
#include "nvidia.h"

#include <dlfcn.h>

/* For each GPU, an event whose time on the host's clock is known. */
static struct time_base {
  CUevent event;
  int64_t time;
} time_bases[MAX_DEVICES];
static pthread_mutex_t time_bases_lock = PTHREAD_MUTEX_INITIALIZER;

static CUevent record_event(const struct action *action, CUstream stream) {
  CUevent event = NULL;
  CUDA_CALL(action, cuEventCreate, &event, 0);
  CUDA_CALL(action, cuEventRecord, event, stream);
  return event;
}

void *nvidia_mark_time(const struct action *action) {
  struct time_base *base = &time_bases[action->device->number];
  gpu_submit_gathered();
  gpu_enter(action);
  pthread_mutex_lock(&time_bases_lock);
  if (!base->event) {
    base->event = record_event(action, NULL);
    CUDA_CALL(action, cuStreamSynchronize, NULL);
    base->time = monotonic_nanoseconds();
  }
  pthread_mutex_unlock(&time_bases_lock);
  return record_event(action, nvidia_stream(action));
}

int64_t nvidia_time_of_mark(const struct action *action, void *mark) {
  /* CUDA gives the elapsed time as a float, which resolves microseconds only for a few seconds. So a mark that is more
   * than this many milliseconds after the base becomes the new base. */
  const float rebase_after = 1000;
  struct time_base *base = &time_bases[action->device->number];
  float milliseconds = 0;
  pthread_mutex_lock(&time_bases_lock);
  /* This is not in cuda_api.def, since new headers map the name to a later version that older drivers lack. */
  static CUresult (*elapsed_time)(float *, CUevent, CUevent);
  if (!elapsed_time)
    elapsed_time = (__typeof__(elapsed_time))dlsym(open_library("libcuda.so.1", RTLD_NOW), "cuEventElapsedTime");
  if (elapsed_time)
    gpu_check(action, "cuEventElapsedTime", elapsed_time(&milliseconds, base->event, mark));
  int64_t time = base->time + (int64_t)(milliseconds * 1e6);
  CUDA_CALL(action, cuEventDestroy, milliseconds > rebase_after ? base->event : mark);
  if (milliseconds > rebase_after)
    *base = (struct time_base){mark, time};
  pthread_mutex_unlock(&time_bases_lock);
  return time;
}
