/* The state of each device. selection.h decides which of them a directive acts on. */
#ifndef ACCGO_DEVICE_H
#define ACCGO_DEVICE_H

#include "driver.h"
#include "tree.h"

enum {
  MAX_DEVICES = 16, /* of one type */
  QUEUE_COUNT = 64, /* async values that are equal modulo this share a queue */
  /* Under the checker a bare 'async' has this value and a queue of its own, as it has under other compilers. */
  BARE_ASYNC = INT32_MAX,
  QUEUE_SLOTS = QUEUE_COUNT + 1,
};

/* Which host memory has a copy on a device. entry.h has its records, and present.h the operations. */
struct present_table {
  struct tree by_host, by_memory, by_base, by_alias; /* of entries */
  struct tree retired;                    /* entries that are no longer present, but that queued work may still use */
  struct tree reserved;                   /* blocks that are reserved for a whole struct */
  struct tree attachments;                /* attached pointers */
  uint64_t clock;                         /* advances whenever an entry is added or removed */
  bool has_foreign_code_entries;          /* whether any entry has been OWNER_FOREIGN_CODE */
  uintptr_t implicit_start, implicit_end; /* these enclose the device memory of every implicit target */
  /* Queued work cannot take the device's lock, whose holder may be waiting for that work. It takes this one, which
   * guards changes to by_host, by_memory, retired and the blocks' users. */
  pthread_mutex_t queue_lock;
};

struct device {
  const struct driver *driver;
  int number;
  atomic_bool is_open;
  uint64_t shutdowns; /* how often it has been closed */
  /* Held for all of a directive's data actions, so that data is in place before another thread finds it present. It is
   * recursive because callbacks may call library routines. */
  pthread_mutex_t lock;
  struct present_table table;
  _Atomic(struct stream *) streams[QUEUE_SLOTS];
};

/* A directive or library routine being carried out. */
struct action {
  struct device *device;
  const struct accgo_site *site;
  int64_t async;         /* a queue number, or ACCGO_ASYNC_SYNC */
  struct stream *stream; /* null if the work is done at once */
  /* The driver may hold operations back, so as to join them and to wait only once. They keep their order, and their
   * host memory must stay as it is, until action_flush or action_complete. */
  bool is_batched;
  /* Its uploads must read the host's memory before the directive returns, even in a queue. */
  bool takes_snapshots;
};

/* An action that joins no queue. */
static inline struct action synchronous_action(struct device *device, const struct accgo_site *site) {
  return (struct action){.device = device, .site = site, .async = ACCGO_ASYNC_SYNC};
}

static inline struct action batched_action(struct action action) {
  action.is_batched = true;
  return action;
}

/* The drivers are numbered from 0 to DRIVER_COUNT - 1. */
static inline const struct driver *driver_at(int index) { return components()->drivers[index]; }
int driver_index(const struct driver *driver);
const struct driver *driver_of_kind(int64_t kind);

/* Sets up a slot for every device that a driver could have. A slot that the machine has no device for is never open. */
void devices_create(void);

struct device *device_at(const struct driver *driver, int number);
struct device *host_device(void);

/* The slot after a device's, or null after the last. Given null, it returns the first. */
struct device *device_next(struct device *device);

#define FOR_EACH_DEVICE(each) for (struct device * (each) = device_next(NULL); (each); (each) = device_next(each))

static inline bool has_separate_memory(const struct device *device) { return !device->driver->shares_memory; }

static inline bool is_checked(const struct device *device) {
  return components()->checker && device->driver->kind == ACCGO_SIM;
}

static inline void submit(const struct action *action, struct operation operation) {
  action->device->driver->submit(action, &operation);
}

/* Has the host call a function once the action's stream has come this far. */
static inline void submit_call(const struct action *action, void (*function)(void *), void *argument) {
  submit(action, (struct operation){.kind = OPERATION_CALL, .function = function, .target = argument});
}

/* Likewise, for a function that finishes a download, and may write some host memory. It must not submit. */
static inline void submit_download_call(const struct action *action, void (*function)(void *), void *argument,
                                        void *host, size_t size) {
  submit(action, (struct operation){OPERATION_CALL, argument, host, size, function});
}

/* Starts the operations of a batched action. */
static inline void action_flush(const struct action *action) {
  if (action->device->driver->flush)
    action->device->driver->flush(action, false);
}

/* Starts them, and waits for them unless they are in a queue. */
static inline void action_complete(const struct action *action) {
  if (action->device->driver->flush)
    action->device->driver->flush(action, true);
}

/* Sets a pointer in device memory. */
static inline void submit_store(const struct action *action, void *memory, const void *value) {
  submit(action, (struct operation){.kind = OPERATION_STORE, .target = memory, .source = value});
}

/* Makes an open device the one that other libraries, such as cuBLAS, use on this thread. */
static inline void make_current(struct device *device, const struct accgo_site *site) {
  if (device->driver->make_current && device->is_open) {
    struct action action = synchronous_action(device, site);
    device->driver->make_current(&action);
  }
}

#endif
