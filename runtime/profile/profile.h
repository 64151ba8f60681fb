/* The built-in tools behind ACCGO_TIME, ACCGO_NOTIFY and ACCGO_TRACE. They register callbacks as any tool does, so they
 * cost nothing unless they are asked for. */
#ifndef ACCGO_PROFILE_H
#define ACCGO_PROFILE_H

#include "../core/events.h"

/* Reads the environment, and starts the tools that it asks for. */
void profile_start(void);

/* what is a set of the bits that NVHPC's NVCOMPILER_ACC_NOTIFY takes. */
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
  bool is_first_of_call; /* it counts as a call of its directive, which the exit of a data region does not */
  int64_t start, end;    /* in nanoseconds */
  int64_t covered;       /* the part of a construct that was spent in the intervals within it */
  struct launch_shape shape;

  const char *variable; /* null for a library routine */
  const void *host;
  size_t bytes;
  uint64_t digest; /* of the data that moved, or 0 */

  struct interval *outer; /* the one that was open on this thread at its _start event */
  int64_t opened;         /* the time of that event */
  void *marks[2];         /* from the driver's mark_time, at its start and end */
};

/* Less than this is not worth advice, and has no digest. */
enum { MIN_ADVISED_BYTES = 256 };

/* The profiler calls these under its lock. */
void table_add(const struct interval *interval);
void table_print(int64_t elapsed);
void trace_open(const char *path);
void trace_add(const struct interval *interval);
void trace_close(void);

enum direction { TO_DEVICE, FROM_DEVICE };

/* What the table has for one directive, or for one kind of work in it. */
struct tally {
  int64_t calls, nanoseconds;
  uint64_t bytes[2]; /* by direction */
};

struct variable_row {
  struct variable_row *next;
  char *name;
  struct tally tally;
  int64_t copies[2]; /* by direction */
  int64_t repeated;  /* uploads of the same bytes as the last upload */
  int64_t returned;  /* uploads of the same bytes as the last download */
  int64_t unchanged; /* downloads of the same bytes as the last copy */
  uint64_t wasted_bytes;
};

struct directive_row {
  struct directive_row *next;
  const struct device *device;
  struct accgo_site site; /* with its own strings */
  struct tally tally, launches, waits, overhead;
  struct launch_shape least, most;
  struct variable_row *variables;
};

void advice_note(struct variable_row *row, const struct interval *interval);
void advice_print(const struct directive_row *rows);

/* A formatted number, returned by value. */
struct figure {
  char text[48];
};

struct figure format_bytes(uint64_t bytes);
struct figure format_shape(struct launch_shape shape);

#endif
