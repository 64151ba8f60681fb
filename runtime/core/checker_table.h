/* What the core tells the checker of -fsanitize=acc. */
#ifndef ACCGO_CHECKER_TABLE_H
#define ACCGO_CHECKER_TABLE_H

#include "components.h"

struct action;
struct driver;
struct entry;
struct message;
struct span;

enum memory_kind { DEVICE_MEMORY, MANAGED_MEMORY, PRIVATE_MEMORY };

struct checker_table {
  /* Starts the checker, and returns the result of accgo1_checker. */
  const void *(*hooks)(void);

  /* Memory that regions may use has been allocated, or is about to be released. */
  void (*allocated)(enum memory_kind kind, char *memory, size_t size);
  void (*released)(const char *memory);

  /* A declare directive will map this variable on each device. */
  void (*declared)(char *host, size_t size);
  /* Regions may use this host variable, although it has no device copy. */
  void (*allow)(char *host, size_t size);

  /* Fills in span->position. first is the span's first dimension in its item, and table is the span of the pointers
   * that lead to it, or null. */
  void (*locate)(struct span *span, const struct accgo_item *item, int64_t first, const struct span *table);

  /* These are called with the device's lock: after an entry is added, before one is removed, and before an update
   * copies a span. */
  void (*mapped)(const struct action *action, const struct span *span, const struct entry *entry);
  void (*unmapped)(const struct action *action, const struct entry *entry);
  void (*updating)(const struct action *action, const struct span *span);

  /* The program means a pointer in device memory to differ from the host's. */
  void (*pointer_kept)(const char *memory);

  /* The program has chosen a type of device. */
  void (*selected)(const struct accgo_site *site, const struct driver *driver);
  /* Adds "FILE:LINE: " for the call of the library routine that this thread is in, if that is known. */
  void (*add_caller)(struct message *message);
};

/* Null if the runtime has no checker. */
static inline const struct checker_table *checker(void) { return components()->checker; }

#endif
