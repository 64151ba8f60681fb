/* Which accesses could happen at the same time on a GPU.
 *
 * Everything runs at once and in order, under a clock that ticks for each operation of a queue and
 * each iteration of an independent loop. An access is concurrent with the present one if it falls
 * in an earlier iteration of a loop that is still running, or in an async operation that nothing
 * has waited for. */
#ifndef ACCGO_CHECK_ORDER_H
#define ACCGO_CHECK_ORDER_H

#include "places.h"

/* From the top: the clock, a place, a bit for atomic accesses, and three bits of state. */
typedef uint64_t stamp_t;
enum { STAMP_STATE = 0x7, STAMP_ATOMIC = 0x8, STAMP_PLACE_SHIFT = 4, STAMP_TICK = 1 << 20 };

static inline stamp_t tag_of(place_t place) { return (stamp_t)place << STAMP_PLACE_SHIFT; }
static inline place_t stamp_place(stamp_t stamp) { return (place_t)(stamp >> STAMP_PLACE_SHIFT); }

/* A running loop. The first level stands for the operation: its earlier "iterations" are the
 * stretch of time that has operations which it is not ordered after. */
struct loop_level {
  stamp_t start, iteration;
  const struct check_site *site;
  size_t local_count;
};

extern struct timeline {
  stamp_t now;
  stamp_t horizon; /* nothing before this is concurrent */
  struct loop_level *top, *levels;
  size_t local_count; /* the private variables in scope */
} timeline;

static inline stamp_t tick(void) { return timeline.now += STAMP_TICK; }

/* The level at which an access is concurrent with the present one, or null. If that is the first,
 * unfinished_at has the last word. */
static inline const struct loop_level *concurrent_level(stamp_t stamp) {
  if (stamp < timeline.horizon)
    return NULL;
  for (const struct loop_level *level = timeline.top;; level--) {
    if (stamp >= level->iteration)
      return NULL;
    if (stamp >= level->start)
      return level;
  }
}

/* An async operation that the host has not waited for. */
struct unfinished {
  stamp_t start, end;
  int64_t async;
  place_t directive;
};

/* The operation at a time, unless the present one, or else the host, is ordered after it. */
const struct unfinished *unfinished_at(stamp_t stamp);

/* The action of the operation in progress, or null. */
extern const struct action *present_action;

/* The driver's open_stream. The checker's streams are only numbers, since their work is done at once. */
struct stream *checked_sim_open_stream(const struct action *action);

void operation_begin(const struct action *action);
void operation_end(void);

/* Orders the action's later operations, or else the host, after those of a stream so far. */
void order_after(const struct action *action, struct stream *awaited);

#endif
