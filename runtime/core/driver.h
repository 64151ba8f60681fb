/* What the core needs from a type of device. Each type fills in one struct driver, which ../link lists. */
#ifndef ACCGO_DRIVER_H
#define ACCGO_DRIVER_H

#include "thread.h"

/* A driver's queue, whose operations run in order. */
struct stream;
struct action;
struct foreign_table;

/* A region that is ready to run: its block holds device addresses. */
struct kernel {
  struct execution execution;
  const struct accgo_code *code;
  void *block;
};

enum operation_kind {
  OPERATION_UPLOAD,   /* size bytes from source to target */
  OPERATION_DOWNLOAD, /* likewise */
  OPERATION_COPY,     /* likewise, within or between devices of one type */
  OPERATION_ZERO,     /* size bytes at target */
  OPERATION_STORE,    /* the value of source itself, into the pointer at target */
  OPERATION_LAUNCH,   /* the kernel at source */
  OPERATION_AWAIT,    /* what has been submitted so far to the stream at target */
  OPERATION_CALL,     /* function(target), on the host, which may write size bytes at source */
};

struct operation {
  enum operation_kind kind;
  void *target;
  const void *source;
  size_t size;
  void (*function)(void *);
};

struct driver {
  int64_t kind;
  acc_device_t type;
  const char *name;   /* as in ACC_DEVICE_TYPE */
  const char *option; /* as in -acc=, if that differs from the name; else null */
  const char *vendor;
  int max_devices;

  /* How many the machine has. Null if that is always max_devices. */
  int (*count_devices)(void);
  /* Why count_devices returned 0, as the end of a sentence. It is null if count_devices is. */
  const char *(*why_absent)(void);
  /* An environment variable that gives the default device when ACC_DEVICE_NUM is unset, or null. */
  const char *default_number_variable;
  /* The value of acc_property_name. */
  const char *(*describe)(struct device *device);

  /* Called when a module with code for this type is unloaded. It may be null. */
  void (*unload_code)(void);
  /* Called in the child of a fork, which has none of the driver's threads. It may be null. */
  void (*after_fork)(void);

  /* Returns null when memory is exhausted. The result has the alignment of the host address in align_like. */
  void *(*allocate)(const struct action *action, size_t size, const void *align_like);
  /* Returns false if memory is not a result of allocate. */
  bool (*release)(struct device *device, void *memory);
  size_t (*total_memory)(struct device *device);
  size_t (*used_memory)(struct device *device);

  /* Whether an address is in the device's memory, or just past an allocation. */
  bool (*owns)(struct device *device, const void *address);
  /* With no stream, the operation is complete on return, unless the action is batched. */
  void (*submit)(const struct action *action, const struct operation *operation);

  /* A device that shares the host's memory does all work synchronously, and needs none of the fields below. */
  bool shares_memory;
  /* Whether new memory may hold what an earlier allocation left there. */
  bool recycles_memory;

  /* Whether the rows of a table should share an allocation: see row_groups.h. */
  bool groups_rows;

  void (*open)(const struct action *action);
  /* Gives back the memory that the driver keeps for later. It may be null. */
  void (*close)(const struct action *action);
  /* Like release, but lets other libraries have a large block. It may be null. */
  bool (*give_back)(const struct action *action, void *memory);
  /* Whether this process can no longer use the devices: it is a forked child, or is ending. It may be null. */
  bool (*is_lost)(void);
  /* Starts what submit has held back for a batched action. If waits is set and the action has no stream, the calling
   * thread's operations are complete on return. It is null if submit treats batched actions like any other. */
  void (*flush)(const struct action *action, bool waits);
  /* Makes the device the one that other libraries use on this thread, though it need not be open. It may be null. */
  void (*make_current)(const struct action *action);
  /* Memory that the host can use too, or null. release takes it. */
  void *(*allocate_managed)(const struct action *action, size_t size);
  /* The pointer to give a region for host data that is not present. It should fault when it is dereferenced. */
  void *(*trap_pointer)(const void *host);
  /* Lets regions read a global variable that has no copy. It may be null. */
  void (*allow_reading)(const void *host, size_t size);
  struct stream *(*open_stream)(const struct action *action);
  bool (*is_idle)(const struct action *action);
  /* Waits for what has been submitted so far. */
  void (*finish)(const struct action *action);

  /* For the profiler. mark_time records a marker in the action's stream. time_of_mark gives the time, on the host's
   * clock, at which the stream reached a marker, and releases it. Both are null if an OPERATION_CALL runs as soon as
   * the stream reaches it, since it can then read the clock itself. */
  void *(*mark_time)(const struct action *action);
  int64_t (*time_of_mark)(const struct action *action, void *mark);

  /* Null unless another runtime keeps the table of present data. */
  const struct foreign_table *foreign_table;

  /* Whether OPERATION_LAUNCH runs a region's entry before it returns, to queue the kernels. */
  bool launches_synchronously;
  /* The most threads that a block of a kernel can have. */
  int64_t (*max_threads)(const struct action *action, const struct accgo_kernel *kernel);
  int64_t (*multiprocessors)(struct device *device);
  /* What accgo1_block_counter returns. Kernels that may run at the same time get different ones. */
  void *(*block_counter)(const struct action *action);
  /* How many blocks of a size keep the device busy. */
  int64_t (*saturating_blocks)(const struct action *action, const struct accgo_kernel *kernel, int64_t threads);
  void (*launch)(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                 void **parameters);
};

enum { AXIS_COUNT = 3, WARP_SIZE = 32, MAX_BLOCK_THREADS = 1024, MAX_SHARED_BYTES = 48 << 10 };

static inline int device_count(const struct driver *driver) {
  return driver->count_devices ? driver->count_devices() : driver->max_devices;
}

static inline int64_t shared_bytes(const struct accgo_kernel *kernel, int64_t threads) {
  return kernel->block_shared_bytes + kernel->warp_shared_bytes * (threads / WARP_SIZE);
}

/* A flat grid lies along the first axis. */
static inline int64_t threads_along(const struct accgo_kernel *kernel, const struct accgo_grid *grid, int64_t axis) {
  if (kernel->flags & ACCGO_HAS_AXES)
    return grid->sides[axis];
  return axis == 0 ? grid->threads : 1;
}

static inline int64_t blocks_along(const struct accgo_kernel *kernel, const struct accgo_grid *grid, int64_t axis) {
  if (kernel->flags & ACCGO_HAS_AXES)
    return (MAXIMUM(grid->extents[axis], 1) - 1) / grid->spans[axis] + 1;
  return axis == 0 ? grid->blocks : 1;
}

/* Runs a region whose code is ACCGO_CODE_CPU, on the calling thread. */
static inline void kernel_run_here(const struct kernel *kernel) {
  struct thread_state *thread = &this_thread;
  const struct execution *outer = thread->running;
  thread->running = &kernel->execution;
  ((void (*)(void *))kernel->code->entry)(kernel->block);
  thread->running = outer;
}

#endif
