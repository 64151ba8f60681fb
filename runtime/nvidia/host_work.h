/* The host's part in transfers, such as emptying a pinned buffer, which must happen at its place in a stream. */
#ifndef ACCGO_HOST_WORK_H
#define ACCGO_HOST_WORK_H

#include "nvidia.h"

/* Calls a function after what the action's stream holds now, and before any wait for that returns, the program's own
 * included. In a queue, it also runs before whatever follows, on a thread of the driver's, so it must not call CUDA.
 * written covers the host memory that it writes. */
void host_work_add(const struct action *action, void (*function)(void *), void *argument, struct host_range written);

/* Records that what the action's queue holds now writes some host memory itself. */
void host_work_note_download(const struct action *action, struct host_range written);

/* Whether work that is still in a stream of any GPU may write some of a range. */
bool host_work_may_write(struct host_range range);

#endif
