#include "error.h"
#include "checker_table.h"
#include "entry_points.h"
#include "events.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic(struct thread_state *) failing_thread;

void message_add_list(struct message *message, const char *format, va_list arguments) {
  size_t room = sizeof message->text - message->length;
  int length = vsnprintf(message->text + message->length, room, format, arguments);
  if (length > 0)
    message->length += MINIMUM((size_t)length, room - 1);
}

void message_add(struct message *message, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  message_add_list(message, format, arguments);
  va_end(arguments);
}

void message_add_site(struct message *message, const struct accgo_site *site) {
  if (site->file)
    message_add(message, "%s:%" PRId64, site->file, site->line);
  else
    message_add(message, "%s", site->name);
}

static void report(struct message *message, const struct accgo_site *site, const char *severity, const char *format,
                   va_list arguments) {
  if (site && !site->file && checker())
    checker()->add_caller(message);
  if (site) {
    message_add_site(message, site);
    message_add(message, ": ");
  }
  message_add(message, "%s: ", severity);
  message_add_list(message, format, arguments);
  fflush(stdout);
  fprintf(stderr, "accgo: %s\n", message->text);
}

void fail(const struct accgo_site *site, acc_error_t code, const char *format, ...) {
  /* Only the first thread to fail reports. The others wait for it to end the process. */
  struct thread_state *earlier = NULL;
  bool is_first = atomic_compare_exchange_strong(&failing_thread, &earlier, &this_thread);
  while (!is_first && earlier != &this_thread)
    pause();
  struct message message = {0};
  va_list arguments;
  va_start(arguments, format);
  report(&message, site, "error", format, arguments);
  va_end(arguments);
  if (is_first) /* otherwise an error callback has itself failed */
    event_error(site, code, message.text);
  /* Exit handlers would run while regions do, and might wait for them. */
  fflush(NULL);
  _exit(1);
}

void warn_at(const struct accgo_site *site, acc_error_t code, const char *format, ...) {
  struct message message = {0};
  va_list arguments;
  va_start(arguments, format);
  report(&message, site, "warning", format, arguments);
  va_end(arguments);
  event_error(site, code, message.text);
}

bool is_failing(void) { return atomic_load(&failing_thread) != NULL; }

static _Noreturn void fail_to_allocate(size_t size) {
  fail(this_thread.running ? this_thread.running->site : NULL, acc_error_out_of_memory,
       "out of host memory: cannot allocate %zu bytes", size);
}

void *allocate_record(size_t size) {
  void *memory = calloc(1, size ? size : 1);
  if (!memory)
    fail_to_allocate(size);
  return memory;
}

void *allocate_aligned(size_t size, size_t alignment) {
  void *memory;
  if (posix_memalign(&memory, MAXIMUM(alignment, sizeof(void *)), size ? size : 1) != 0)
    fail_to_allocate(size);
  return memory;
}

void rt_accgo1_bad_value(const struct accgo_site *site, const char *what, int64_t value, const char *requirement) {
  fail(site, acc_error_invalid_argument, "%s is %" PRId64 ", but must be %s", what, value, requirement);
}
