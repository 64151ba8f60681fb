/* The parts of the nvidia device. */
#ifndef ACCGO_NVIDIA_H
#define ACCGO_NVIDIA_H

#include "../core/device.h"
#include "cuda_api.h"
#include "pinned.h"

extern const struct driver nvidia_driver;

struct gpu {
  CUdevice handle;
  int multiprocessors;
  char name[128];
  size_t total_memory;
  _Atomic(CUcontext) context;
  atomic_int unfinished_threads; /* how many have work in the default stream that they have not waited for */

  /* Guards the rest of this. No other lock is taken under it. */
  pthread_mutex_t lock;
  size_t free_at_start;
  /* The bytes that the driver has granted as device and as managed memory, and how many of those are not in use. */
  size_t pooled, managed, spare;
  struct tree in_use;
  struct tree spares[2]; /* indexed by whether the blocks are managed */
  /* Small managed blocks: those that are not in use, and the part of the newest slab that has not been cut yet. */
  struct tree spare_pieces;
  CUdeviceptr slab;
  size_t slab_left;
  /* For errors, which the driver reports long after the launch. */
  char last_file[256], last_absent[64];
  int64_t last_line;
};

struct gpu_queue {
  struct gpu_queue *next;
  struct device *device;
  _Atomic(CUstream) stream;
  atomic_bool has_work; /* that no wait has covered */
  struct pending_call *first, **end;

  /* Held while a transfer's steps are put in the stream. Transfers that the stream packs or unpacks itself follow one
   * another, so they all go through the one relay. */
  pthread_mutex_t buffers_lock;
  struct pinned_buffer *uploads, *relay;
};

/* Some host memory. It is empty if both ends are 0. */
struct host_range {
  uintptr_t start, end;
};

static inline void host_range_add(struct host_range *range, const void *start, size_t size) {
  range->start = range->end ? MINIMUM(range->start, (uintptr_t)start) : (uintptr_t)start;
  range->end = MAXIMUM(range->end, (uintptr_t)start + size);
}

/* Makes the action's GPU the calling thread's, and returns it. */
struct gpu *gpu_enter(const struct action *action);

/* After an action on another GPU, makes the one that the thread has chosen current again. */
void gpu_leave(const struct action *action);

/* Whether this is the child of a fork that came after cuInit. It must not call the driver. */
bool gpus_belong_to_parent(void);

/* Whether that is so, or the driver has shut down. */
bool nvidia_is_lost(void);

/* To be called before cuInit. If it has no effect, work that comes after the driver's end is an error. */
void hold_driver_exit_handlers(void);

struct gpu *gpu_of(const struct device *device);

/* Stops the program, at the action's directive, unless a call succeeded. */
void gpu_check(const struct action *action, const char *call, CUresult result);
#define CUDA_CALL(action, function, ...) gpu_check(action, #function, cuda.function(__VA_ARGS__))

/* For a call whose work the driver's own shutdown does too. */
static inline CUresult unless_shut_down(CUresult result) {
  return result == CUDA_ERROR_DEINITIALIZED ? CUDA_SUCCESS : result;
}
#define CUDA_CLEAN_UP(action, function, ...) gpu_check(action, #function, unless_shut_down(cuda.function(__VA_ARGS__)))

void *nvidia_allocate(const struct action *action, size_t size, const void *align_like);
void *nvidia_allocate_managed(const struct action *action, size_t size);
bool nvidia_release(struct device *device, void *memory);
bool nvidia_give_back(const struct action *action, void *memory);
void nvidia_close(const struct action *action);
bool nvidia_owns(struct device *device, const void *address);

/* With no stream of its own, an action uses the default one, as cuBLAS does. */
CUstream nvidia_stream(const struct action *action);
struct stream *nvidia_open_stream(const struct action *action);
bool nvidia_is_idle(const struct action *action);
void nvidia_finish(const struct action *action);
void *nvidia_mark_time(const struct action *action);
int64_t nvidia_time_of_mark(const struct action *action, void *mark);

static inline struct gpu_queue *gpu_queue_of(const void *stream) { return (struct gpu_queue *)stream; }

/* Like gpu_enter, before anything is put in the action's stream. */
void gpu_begin_work(const struct action *action);
void gpu_await_queue(const struct action *action, const struct gpu_queue *other);
/* Has some thread call a function, at some time after the action's queue has come this far. */
void gpu_queue_call(const struct action *action, void (*function)(void *), void *argument);
/* Releases the pinned memory of a device's queues, which must be idle. */
void gpu_release_queue_buffers(const struct device *device);

void nvidia_submit(const struct action *action, const struct operation *operation);
void nvidia_flush(const struct action *action, bool waits);
/* Puts the transfers that this thread has gathered in their stream. */
void gpu_submit_gathered(void);

/* Notes that the calling thread is putting work in the default stream. */
void default_stream_begin(const struct action *action);
/* Waits for that work, if there is any. */
void default_stream_finish(const struct accgo_site *site);
/* Likewise, when more is to follow. */
void default_stream_drain(const struct action *action);
/* Calls a function once that work is done. */
void default_stream_call(void (*function)(void *), void *argument);
/* Pinned memory that lasts until then, of at most PINNED_BUFFER_BYTES. */
char *default_stream_buffer(const struct action *action, size_t size);

int64_t nvidia_max_threads(const struct action *action, const struct accgo_kernel *kernel);
int64_t nvidia_multiprocessors(struct device *device);
void *nvidia_block_counter(const struct action *action);
int64_t nvidia_saturating_blocks(const struct action *action, const struct accgo_kernel *kernel, int64_t threads);
void nvidia_launch(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                   void **parameters);

/* Compiles an image, with those that define the routines it calls. */
CUmodule nvidia_load(const struct action *action, const struct accgo_image *image);

/* Raises the size of the current GPU's heap if any of the program's code uses it. */
void nvidia_prepare_heap(const struct action *action);

struct stack_use {
  bool recurses;
  size_t longest_chain; /* the most bytes of local variables along a chain of calls that repeats no function */
};
struct stack_use stack_use_of(const struct accgo_image *const *images, size_t count);

/* Sets what the library of kernels needs in a new module, given the flags of all its images. */
void nvidia_provide_services(const struct action *action, CUmodule module, int64_t flags);

/* The address that kernels have for their GPU's struct accgo_mailbox. */
void *nvidia_mailbox(const struct action *action);

/* Prints what kernels have left for stderr. After a failure, it ends the program if a kernel has asked for that. */
void nvidia_read_mailbox(const struct device *device, bool has_failed);

/* The image that has an image's kernels: the linker's version of it, or else itself. */
const struct accgo_image *nvidia_final_image(const struct accgo_image *image);

/* Unloads all code from the GPUs when a library is closed, since any CUDA module may hold some of its routines. */
void nvidia_unload_code(void);

#endif
