/* Async queues (section 2.16). A device that shares memory has none: its work is done at once. */
#ifndef ACCGO_QUEUE_H
#define ACCGO_QUEUE_H

#include "device.h"

/* Checks an async argument, and gives its queue number or ACCGO_ASYNC_SYNC. */
int64_t async_value(const struct accgo_site *site, int64_t argument);

struct action action_on(struct device *device, const struct accgo_site *site, int64_t async);

/* An action on the current device. */
struct action action_begin(const struct accgo_site *site, int64_t async);

/* Makes the action, or the calling thread if the action is synchronous, wait for a device's queue
 * or for all of them. */
void action_wait(const struct action *action, struct device *device, int64_t argument);
void action_wait_all(const struct action *action, struct device *device);

/* The same, for a directive's wait clause. */
void action_wait_clause(const struct action *action, const struct accgo_directive *directive);

bool queue_is_idle(struct device *device, const struct accgo_site *site, int64_t value);
bool queues_are_idle(struct device *device, const struct accgo_site *site);

/* Waits for all of a device's queues, raising no event. */
void queues_finish(struct device *device, const struct accgo_site *site);

/* Calls a function, now or on another thread, once the work queued so far on a device is done. */
void queues_then(const struct action *action, void (*function)(void *), void *argument);

#endif
