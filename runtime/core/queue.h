/* Async queues (section 2.16). A device that shares memory has none: its work is done at once. */
#ifndef ACCGO_QUEUE_H
#define ACCGO_QUEUE_H

#include "device.h"

/* Checks an async argument, and gives its queue number or ACCGO_ASYNC_SYNC. */
int64_t async_value(const struct accgo_site *site, int64_t argument);

/* The index in a device's streams for a queue number. */
int queue_slot(int64_t value);

/* An action on the queue that an async argument names, whose stream is opened on its first use. */
struct action action_on(struct device *device, const struct accgo_site *site, int64_t async);

/* Makes the action, or the calling thread if the action is synchronous, wait for a device's queue or for all of
 * them. */
void action_wait(const struct action *action, struct device *device, int64_t argument);
void action_wait_all(const struct action *action, struct device *device);

/* value is a result of async_value. */
bool queue_is_idle(struct device *device, const struct accgo_site *site, int64_t value);
bool queues_are_idle(struct device *device, const struct accgo_site *site);

/* Waits for all of a device's queues, raising no event. */
void queues_finish(struct device *device, const struct accgo_site *site);

/* Calls a function, now or on another thread, once the work queued so far on a device is done. */
void queues_call_when_done(const struct action *action, void (*function)(void *), void *argument);

/* Allocates device memory. If there is none it waits for the queues, which may release some, and tries again. Returns
 * null if that fails too. */
void *device_allocate(const struct action *action, size_t size, const void *align_like);

/* Copies bytes for the runtime's own purposes, once all queued work is done. No tool hears of it. */
void device_move_bytes(const struct action *action, enum operation_kind kind, void *target, const void *source,
                       size_t size);

#endif
