/* Run-time errors. A site may be null, and that of a library routine has a name but no file. */
#ifndef ACCGO_ERROR_H
#define ACCGO_ERROR_H

#include "base.h"

#include <stdarg.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Text that needs no heap, and is cut short when it is full. */
struct message {
  size_t length;
  char text[4096];
};

PRINTF_LIKE(2) void message_add(struct message *message, const char *format, ...);
void message_add_list(struct message *message, const char *format, va_list arguments);

/* Adds "FILE:LINE", or the routine's name. */
void message_add_site(struct message *message, const struct accgo_site *site);

/* Prints the message, calls the error callbacks and routine, and ends the process with status 1. */
PRINTF_LIKE(3)
_Noreturn void fail(const struct accgo_site *site, acc_error_t code, const char *format, ...);

/* Prints the message as a warning unless it has been printed before, calls the error callbacks, and returns. */
PRINTF_LIKE(3)
void warn_at(const struct accgo_site *site, acc_error_t code, const char *format, ...);

/* Whether some thread is in fail. Nothing may wait for a queue then: it may be that thread's. */
bool is_failing(void);

/* Zeroed memory for the runtime's own records. Both of these stop the program when memory is exhausted. */
void *allocate_record(size_t size);

/* Memory that is not zeroed. */
void *allocate_aligned(size_t size, size_t alignment);

#endif
