/* Errors about data, which show what the present table holds near it. They need no lock. */
#ifndef ACCGO_PRESENT_ERROR_H
#define ACCGO_PRESENT_ERROR_H

#include "entry.h"
#include "plan.h"

/* Stops the program with "'NAME' PROBLEM on DEVICE" and the nearest entries. */
_Noreturn void fail_on_data(struct device *device, const struct accgo_site *site, acc_error_t code, const char *name,
                            const void *host, size_t size, const char *problem);

/* Stops the program for a span that is not wholly present. */
_Noreturn void fail_on_presence(const struct action *action, const struct span *span, enum presence presence);

#endif
