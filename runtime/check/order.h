/* Which accesses could happen at the same time on a GPU.
 *
 * Everything runs at once and in order, under a clock that ticks for each operation of a queue and each iteration of an
 * independent loop. An access is concurrent with the current one if it falls in an earlier iteration of a loop that is
 * still running, or in an async operation that nothing has waited for. */
#ifndef ACCGO_CHECK_ORDER_H
#define ACCGO_CHECK_ORDER_H

#include "locations.h"

/* When and where an access was made. From the top bit down: the clock, a location, a bit for atomic accesses, and three
 * bits for a cell's state. Timestamps therefore compare by time. */
typedef uint64_t timestamp_t;
enum { TIMESTAMP_STATE = 0x7, TIMESTAMP_ATOMIC = 0x8, TIMESTAMP_LOCATION_SHIFT = 4, TIMESTAMP_TICK = 1 << 20 };

static inline timestamp_t tag_of(location_t location) { return (timestamp_t)location << TIMESTAMP_LOCATION_SHIFT; }
static inline location_t location_in(timestamp_t timestamp) {
  return (location_t)(timestamp >> TIMESTAMP_LOCATION_SHIFT);
}

/* A running loop. The times from start to iteration are its earlier iterations, and so concurrent with the current one.
 * The first level is the queue operation itself: its start is that of the oldest operation that it may overlap. */
struct loop_level {
  timestamp_t start, iteration;
  const struct check_site *site;
  size_t local_count;
};

extern struct timeline {
  timestamp_t now;
  timestamp_t horizon; /* nothing before this is concurrent */
  struct loop_level *top, *levels;
  size_t local_count; /* the private variables in scope */
} timeline;

static inline timestamp_t tick(void) { return timeline.now += TIMESTAMP_TICK; }

/* The level at which an access is concurrent with the current one, or null. If that is the first, the access is
 * concurrent only if unfinished_at finds its operation. */
static inline const struct loop_level *concurrent_level(timestamp_t timestamp) {
  if (timestamp < timeline.horizon)
    return NULL;
  for (const struct loop_level *level = timeline.top;; level--) {
    if (timestamp >= level->iteration)
      return NULL;
    if (timestamp >= level->start)
      return level;
  }
}

/* An async operation that the host has not waited for. */
struct async_operation {
  timestamp_t start, end;
  int64_t async;
  location_t directive;
  const struct device *device;
};

/* The async operation that was running at a time. It is null if there was none, or if the current operation (or the
 * host, outside any) is ordered after it. */
const struct async_operation *unfinished_at(timestamp_t timestamp);

/* The action of the operation in progress, or null. */
extern const struct action *current_action;

/* The driver's open_stream. The checker's streams are only numbers, since their work is done at once. */
struct stream *checked_sim_open_stream(const struct action *action);

void operation_begin(const struct action *action);
void operation_end(void);

/* Orders the action's later operations, or else the host, after those of a stream so far. */
void order_after(const struct action *action, struct stream *awaited);

#endif
