/* Which device a directive acts on: the default one, each thread's choice, and the opening and closing of devices. */
#ifndef ACCGO_SELECTION_H
#define ACCGO_SELECTION_H

#include "../core/device.h"
#include "../core/queue.h"

/* Narrows a set of kinds to those that the program was built for and that this machine has. Looking for a GPU is slow,
 * so no kind outside the set is looked for. */
int64_t available_kinds(int64_t kinds);

/* A program that starts on sim finds it in place of nvidia, so that one which counts and chooses its GPUs runs as it
 * is. ACCGO_AS_NVIDIA turns that on or off for any device. This makes the change in a set of kinds. */
int64_t with_stand_in(int64_t kinds);

/* Returns null if there is no such device. */
struct device *device_find(const struct driver *driver, int64_t number);

/* Like device_find, but stops the program if there is no such device. */
struct device *device_require(const struct accgo_site *site, const struct driver *driver, int64_t number);

/* The device that every thread starts on. */
struct device *default_device(void);

/* The calling thread's current device, which need not be open yet. */
struct device *device_selected(void);

/* The device of a type that the calling thread last selected, or else that type's default. */
struct device *device_of_type(const struct driver *driver);

/* Sets which device of a type the calling thread uses. A negative number stands for the default. */
void device_set_number(const struct accgo_site *site, const struct driver *driver, int64_t number);

/* Makes a type the calling thread's current one. */
void device_select(const struct driver *driver);

/* Opening a device maps the declared globals. Closing it waits for its queues and removes all its data. */
void device_open(struct device *device, const struct accgo_site *site);
void device_close(struct device *device, const struct accgo_site *site);

/* The open device that a directive acts on. A region on a device with separate memory already has device addresses, so
 * directives that it reaches act on the host, which moves nothing. */
static inline struct device *device_current(const struct accgo_site *site) {
  const struct thread_state *thread = &this_thread;
  if (thread->running)
    return has_separate_memory(thread->running->device) ? host_device() : thread->running->device;
  struct device *device = thread->device ? thread->device : device_selected();
  if (!atomic_load_explicit(&device->is_open, memory_order_acquire))
    device_open(device, site);
  return device;
}

/* The open device of the current type with a number, which may be ACCGO_CURRENT_DEVICE. */
struct device *device_numbered(const struct accgo_site *site, int64_t number);

/* An action on the current device. */
struct action action_begin(const struct accgo_site *site, int64_t async);

/* Carries out a directive's wait clause, on the device that the clause names. */
void action_wait_clause(const struct action *action, const struct accgo_directive *directive);

#endif
