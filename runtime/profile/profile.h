/* The built-in tools behind ACCGO_TIME, ACCGO_NOTIFY and ACCGO_TRACE. They register callbacks as
 * any tool does, so they cost nothing unless they are asked for. */
#ifndef ACCGO_PROFILE_H
#define ACCGO_PROFILE_H

#include "../core/events.h"

/* Reads the environment, and starts the tools that it asks for. */
void profile_start(void);

/* what has NVHPC's bits. */
void notify_start(long what);

enum activity { CONSTRUCT, LAUNCH, UPLOAD, DOWNLOAD, WAIT };

/* The stretch between a _start event and its _end. For queued work it is when that really ran. */
struct interval {
  enum activity activity;
  struct device *device;
  struct accgo_site site;
  int thread;
  int64_t async;
  bool is_queued;
  bool is_first_of_call; /* the exit of a data region is not */
  int64_t start, end;    /* in nanoseconds */
  int64_t covered;       /* the part of a construct that was spent in the intervals within it */
  struct launch_shape shape;

  const char *variable; /* null for a library routine */
  const void *host;
  size_t bytes;
  uint64_t digest; /* of the data that moved, or 0 */

  struct interval *outer;
  int64_t opened;
  void *marks[2];
};

/* Less than this is not worth advice, and has no digest. */
enum { LEAST_ADVISED_BYTES = 256 };

/* Each of these is called under one lock. */
void table_add(const struct interval *interval);
void table_print(int64_t elapsed);
void trace_open(const char *path);
void trace_add(const struct interval *interval);
void trace_close(void);

/* What the table has for one directive, or for one kind of work in it. */
struct tally {
  int64_t calls, nanoseconds;
  uint64_t bytes[2]; /* to the device, and from it */
};

struct variable_row {
  struct variable_row *next;
  char *name;
  struct tally tally;
  int64_t copies[2];
  /* Copies in of what was last copied in, or out; and copies out of what was copied in. */
  int64_t repeated, returned, unchanged;
  uint64_t wasted_bytes;
};

struct directive_row {
  struct directive_row *next;
  const struct device *device;
  struct accgo_site site; /* with its own strings */
  struct tally tally, launches, waits, upkeep;
  struct launch_shape least, most;
  struct variable_row *variables;
};

void advice_note(struct variable_row *row, const struct interval *interval);
void advice_print(const struct directive_row *rows);

struct figure {
  char text[48];
};

struct figure format_bytes(uint64_t bytes);
struct figure format_shape(struct launch_shape shape);

#endif
