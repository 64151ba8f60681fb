/* The parts of the nvidia device. */
#ifndef ACCGO_NVIDIA_H
#define ACCGO_NVIDIA_H

#include "../core/device.h"
#include "cuda_api.h"

extern const struct driver nvidia_driver;

struct gpu {
  CUdevice handle;
  int multiprocessors;
  char name[128];
  size_t total_memory;
  _Atomic(CUcontext) context;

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

/* Makes the action's GPU the calling thread's, and returns it. */
struct gpu *gpu_enter(const struct action *action);

struct gpu *gpu_of(const struct device *device);

/* Stops the program, at the action's directive, unless a call succeeded. */
void gpu_check(const struct action *action, const char *call, CUresult result);
#define CUDA_CALL(action, function, ...) gpu_check(action, #function, cuda.function(__VA_ARGS__))

void *nvidia_allocate(const struct action *action, size_t size, const void *align_like);
void *nvidia_allocate_managed(const struct action *action, size_t size);
bool nvidia_release(struct device *device, void *memory);
size_t nvidia_used_memory(struct device *device);
bool nvidia_owns(struct device *device, const void *address);

/* With no stream of its own, an action uses the default one, as cuBLAS does. */
CUstream nvidia_stream(const struct action *action);
struct stream *nvidia_open_stream(const struct action *action);
void nvidia_submit(const struct action *action, const struct operation *operation);
bool nvidia_is_idle(const struct action *action);
void nvidia_finish(const struct action *action);
void *nvidia_mark_time(const struct action *action);
int64_t nvidia_time_of_mark(const struct action *action, void *mark);

int64_t nvidia_max_threads(const struct action *action, const struct accgo_kernel *kernel);
int64_t nvidia_saturating_blocks(const struct action *action, const struct accgo_kernel *kernel, int64_t threads);
void nvidia_launch(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                   void **parameters);

/* Compiles an image, with those that define the routines it calls. */
CUmodule nvidia_load(const struct action *action, const struct accgo_image *image);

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
