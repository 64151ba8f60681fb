/* What the runtime needs from a type of device. Each type has one file that fills this in. */
#ifndef ACCGO_DRIVER_H
#define ACCGO_DRIVER_H

#include "thread.h"

/* A driver's queue, whose operations run in order. */
struct stream;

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
  OPERATION_CALL,     /* function(target), on the host */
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
  const char *name; /* as in ACC_DEVICE_TYPE */
  const char *description;
  int device_count;

  /* Returns null when memory is exhausted. The result is aligned as the address like is. */
  void *(*allocate)(struct device *device, size_t size, const void *like);
  /* Returns false if memory is not a result of allocate. */
  bool (*release)(struct device *device, void *memory);
  size_t (*total_memory)(struct device *device);
  size_t (*used_memory)(struct device *device);

  /* A device that shares the host's memory runs everything at once, and needs no more. */
  bool shares_memory;

  void (*open)(struct device *device);
  /* Whether an address is in the device's memory, or just past an allocation. */
  bool (*owns)(struct device *device, const void *address);
  /* What to give a region in place of a host address that it must not follow. */
  void *(*forbid)(const void *host);
  struct stream *(*open_stream)(const struct accgo_site *site);
  /* With no stream, the operation is complete on return. */
  void (*submit)(struct stream *stream, const struct operation *operation);
  bool (*is_idle)(struct stream *stream);
  /* Waits for what has been submitted so far. */
  void (*finish)(struct stream *stream);
};

extern const struct driver host_driver, multicore_driver, sim_driver;

/* Runs a kernel whose code is ACCGO_CODE_CPU. */
static inline void kernel_run_here(const struct kernel *kernel) {
  struct thread_state *thread = &this_thread;
  const struct execution *outer = thread->running;
  thread->running = &kernel->execution;
  ((void (*)(void *))kernel->code->entry)(kernel->block);
  thread->running = outer;
}

#endif
