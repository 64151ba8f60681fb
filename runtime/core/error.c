#include "error.h"
#include "checker_table.h"
#include "entry_points.h"
#include "events.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Atomic(struct thread_state *) failing_thread;
static _Atomic(void (*)(char *)) error_routine;

void rt_acc_set_error_routine(void (*routine)(char *)) { error_routine = routine; }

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

static void compose(struct message *message, const struct accgo_site *site, const char *severity, const char *format,
                    va_list arguments) {
  if (site && !site->file && checker())
    checker()->add_caller(message);
  if (site) {
    message_add_site(message, site);
    message_add(message, ": ");
  }
  message_add(message, "%s: ", severity);
  message_add_list(message, format, arguments);
}

static void print_message(const struct message *message) {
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
  compose(&message, site, "error", format, arguments);
  va_end(arguments);
  print_message(&message);
  if (is_first) /* otherwise an error callback has itself failed */
    event_error(site, code, message.text);
  if (is_first && error_routine)
    error_routine(message.text);
  /* Exit handlers would run while regions do, and might wait for them. */
  fflush(NULL);
  _exit(1);
}

/* Whether no warning has had this text. The list only grows, so it needs no lock. */
static bool is_new_warning(const struct message *message) {
  static _Atomic(struct warning *) latest;
  struct warning {
    struct warning *earlier;
    char text[];
  } *head = latest, *warning = allocate_record(sizeof *warning + message->length + 1);
  memcpy(warning->text, message->text, message->length);
  do {
    for (const struct warning *given = head; given; given = given->earlier) {
      if (strcmp(given->text, message->text) == 0) {
        free(warning);
        return false;
      }
    }
    warning->earlier = head;
  } while (!atomic_compare_exchange_weak(&latest, &head, warning));
  return true;
}

void warn_at(const struct accgo_site *site, acc_error_t code, const char *format, ...) {
  struct message message = {0};
  va_list arguments;
  va_start(arguments, format);
  compose(&message, site, "warning", format, arguments);
  va_end(arguments);
  if (is_new_warning(&message))
    print_message(&message);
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

void rt_accgo1_stop(const struct accgo_site *site, const char *problem) {
  fail(site, acc_error_execution, "%s", problem);
}
