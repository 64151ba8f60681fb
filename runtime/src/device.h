/* Devices, and each thread's choice among them. */
#ifndef ACCGO_DEVICE_H
#define ACCGO_DEVICE_H

#include "driver.h"
#include "present.h"

enum {
  MOST_DEVICES = 16, /* of one type */
  QUEUE_COUNT = 64,  /* async values that are equal modulo this share a queue */
};

struct device {
  const struct driver *driver;
  int number;
  atomic_bool is_open;
  uint64_t shutdowns;
  /* Held for all of a directive's data actions, so that data is in place before another thread
   * finds it present. It is recursive because callbacks may call library routines. */
  pthread_mutex_t lock;
  struct present_table table;
  _Atomic(struct stream *) streams[QUEUE_COUNT];
};

/* A directive or library routine being carried out. */
struct action {
  struct device *device;
  const struct accgo_site *site;
  int64_t async;         /* a queue number, or ACCGO_ASYNC_SYNC */
  struct stream *stream; /* null if the work is done at once */
};

extern const struct driver *const drivers[DRIVER_COUNT];

void devices_create(void);

/* The places for devices in turn, starting from null and ending with it. A place that the machine
 * has no device for is never open. */
struct device *device_next(struct device *device);

/* Those of some kinds that the program was built for and that this machine has. Looking for a GPU
 * is slow, so no other kinds are looked for. */
int64_t available_kinds(int64_t kinds);

/* Null unless there is such a device. */
struct device *device_find(const struct driver *driver, int64_t number);

/* The same, but an error if there is none. */
struct device *device_require(const struct accgo_site *site, const struct driver *driver,
                              int64_t number);

struct device *default_device(void);

/* The device of a type that the calling thread last selected, or else its default one. */
struct device *device_picked(const struct driver *driver);

/* The calling thread's current device, which need not be open yet. */
struct device *device_selected(void);

/* A negative number stands for the default one. */
void device_pick(const struct accgo_site *site, const struct driver *driver, int64_t number);
void device_select(const struct driver *driver);

void device_open(struct device *device, const struct accgo_site *site);
void device_close(struct device *device, const struct accgo_site *site);

struct device *host_device(void);

/* The open device that a directive acts on. A region on a separate device already has device
 * addresses, so directives that it reaches act on the host, which moves nothing. */
static inline struct device *device_current(const struct accgo_site *site) {
  const struct thread_state *thread = &this_thread;
  if (thread->running)
    return thread->running->device->driver->shares_memory ? thread->running->device : host_device();
  struct device *device = thread->device ? thread->device : device_selected();
  if (!atomic_load_explicit(&device->is_open, memory_order_acquire))
    device_open(device, site);
  return device;
}

/* The open device of the current type with a number, which may be ACCGO_CURRENT_DEVICE. */
struct device *device_numbered(const struct accgo_site *site, int64_t number);

/* Device memory, or null if there is none even when the queues have finished. */
void *device_allocate(const struct action *action, size_t size, const void *like);

static inline bool is_separate(const struct device *device) {
  return !device->driver->shares_memory;
}

static inline void submit(const struct action *action, struct operation operation) {
  action->device->driver->submit(action, &operation);
}

static inline void make_current(struct device *device, const struct accgo_site *site) {
  if (device->driver->make_current && device->is_open)
    device->driver->make_current(&(struct action){device, site, ACCGO_ASYNC_SYNC, NULL});
}

#endif
