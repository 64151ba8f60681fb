/* The runtime's start, and its part in fork and exit. */
#ifndef ACCGO_PROCESS_H
#define ACCGO_PROCESS_H

#include "thread.h"

/* Guards the modules and the opening of devices. It is recursive, and taken before a device's. */
extern pthread_mutex_t setup_lock;

/* Makes the locks and devices usable. It runs none of the program's code, so constructors may. */
void process_prepare(void);

/* Prepares, and loads the tools. */
void process_start(void);

bool process_is_exiting(void);

/* Waits for every queue of every device. Within a region or after an error it returns at once, since the wait might
 * never end. */
void process_finish_work(void);

#endif
