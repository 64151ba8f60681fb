/* What the checker knows of the host's memory, page by page. */
#ifndef ACCGO_CHECK_PAGES_H
#define ACCGO_CHECK_PAGES_H

#include "locations.h"

/* These need no lock. */

/* Whether a range touches a page that is watched. An access to any other needs no more checks. */
bool is_watched(const char *host, size_t size);

/* Whether the program has put data in memory, as far as instrumented code has seen. */
void mark_filled(const char *host, size_t size, bool is_filled);
bool is_filled(const char *host);

/* The rest need the lock. */

/* Adds 1 or -1 to the count of watchers of each page in a range. */
void watch(const char *host, size_t size, int change);

/* The same, for the host's side of an async transfer. */
void watch_in_flight(const char *host, size_t size, int change);
bool may_be_in_flight(const char *host, size_t size);

enum loss_kind {
  DISCARDED, /* the device's newer value was deleted, or overwritten by the host's */
  CLOBBERED, /* the host's newer value was overwritten by the device's */
  UNDEFINED, /* the host's value was overwritten by memory that was never written */
};

/* A lost value: why host memory does not hold what a serial run would have there. It is reported only if it is read. */
struct loss {
  struct label label;
  enum loss_kind kind;
  location_t writer, directive;
  bool is_by_upload;
};

/* Marks host memory as lost. values is what it holds, or is about to. */
void loss_add(const char *host, size_t size, const char *values, const struct loss *loss);
void loss_clear(const char *host, size_t size);

struct lost_run {
  const struct loss *loss; /* null if there is none */
  char *host;
  size_t size;
};

/* The first run of bytes in a range that share one loss. */
struct lost_run loss_find(char *host, const char *end);

#endif
