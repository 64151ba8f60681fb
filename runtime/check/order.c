#include "order.h"
#include "../core/queue.h"
#include "stores.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKED_QUEUES = 2 * QUEUE_SLOTS };

struct checked_queue {
  timestamp_t finished;               /* the host has waited for all before this */
  timestamp_t after[CHECKED_QUEUES];  /* a vector clock: its next operation follows each queue's work up to that time */
  struct async_operation *operations; /* oldest first; those before the index done are finished */
  size_t done, count, capacity;
};

static struct checked_queue *checked_queues[CHECKED_QUEUES];
static int checked_queue_count;

static struct loop_level first_levels[8] = {{.start = TIMESTAMP_TICK, .iteration = TIMESTAMP_TICK}};
static size_t level_capacity = COUNT_OF(first_levels);

struct timeline timeline = {TIMESTAMP_TICK, TIMESTAMP_TICK, first_levels, first_levels, 0};
const struct action *current_action;

/* The pointer to a stream is really its index plus one. */
static int queue_index(const struct stream *stream) { return (int)(uintptr_t)stream - 1; }

struct stream *checked_sim_open_stream(const struct action *action) {
  static int streams[CHECKED_QUEUES];
  checker_enter();
  int *stream = &streams[action->device->number * QUEUE_SLOTS + queue_slot(action->async)];
  if (!*stream) {
    checked_queues[checked_queue_count++] = allocate_record(sizeof(struct checked_queue));
    *stream = checked_queue_count;
  }
  checker_leave();
  return (struct stream *)(uintptr_t)*stream;
}

/* The time before which a queue's operations are ordered before the current one. */
static timestamp_t ordered_until(int index) {
  timestamp_t until = checked_queues[index]->finished;
  if (!current_action || !current_action->stream)
    return until;
  return MAXIMUM(until, checked_queues[queue_index(current_action->stream)]->after[index]);
}

/* The first operation of a queue that ends after a time, or null. */
static const struct async_operation *first_ending_after(const struct checked_queue *queue, timestamp_t timestamp) {
  size_t low = queue->done, high = queue->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (queue->operations[middle].end > timestamp)
      high = middle;
    else
      low = middle + 1;
  }
  return low < queue->count ? &queue->operations[low] : NULL;
}

const struct async_operation *unfinished_at(timestamp_t timestamp) {
  for (int i = 0; i < checked_queue_count; i++) {
    if (timestamp < ordered_until(i))
      continue;
    const struct async_operation *operation = first_ending_after(checked_queues[i], timestamp);
    if (operation && operation->start <= timestamp)
      return operation;
  }
  return NULL;
}

void operation_begin(const struct action *action) {
  if (timeline.now > UINT64_MAX / 8 * 7)
    fail(action->site, acc_error_other, "the run is too long for the checker's clock");
  current_action = action;
  timeline.horizon = tick();
  for (int i = 0; i < checked_queue_count; i++) {
    const struct async_operation *oldest = first_ending_after(checked_queues[i], ordered_until(i));
    if (oldest)
      timeline.horizon = MINIMUM(timeline.horizon, oldest->start);
  }
  timeline.top = timeline.levels;
  timeline.local_count = 0;
  *timeline.top = (struct loop_level){.start = timeline.horizon, .iteration = timeline.now};
}

void operation_end(void) {
  settle_stores();
  const struct action *action = current_action;
  current_action = NULL;
  timestamp_t end = tick();
  if (!action->stream)
    return;
  struct checked_queue *queue = checked_queues[queue_index(action->stream)];
  if (queue->count == queue->capacity) {
    size_t kept = queue->count - queue->done;
    queue->capacity = 2 * kept + 16;
    struct async_operation *operations = allocate_record(queue->capacity * sizeof *operations);
    if (kept > 0)
      memcpy(operations, queue->operations + queue->done, kept * sizeof *operations);
    free(queue->operations);
    queue->operations = operations;
    queue->done = 0;
    queue->count = kept;
  }
  queue->operations[queue->count++] =
      (struct async_operation){timeline.levels->iteration, end, action->async, directive_location(action->site)};
  queue->after[queue_index(action->stream)] = end;
}

void order_after(const struct action *action, struct stream *awaited) {
  const timestamp_t *after = checked_queues[queue_index(awaited)]->after;
  for (int i = 0; i < checked_queue_count; i++) {
    struct checked_queue *queue = checked_queues[i];
    timestamp_t *until = action->stream ? &checked_queues[queue_index(action->stream)]->after[i] : &queue->finished;
    *until = MAXIMUM(*until, after[i]);
    while (queue->done < queue->count && queue->operations[queue->done].end <= queue->finished)
      queue->done++;
  }
}

/* A mark has the count of private variables in its high half, and the depth of loops in its low half. */
int64_t check_enter(void) { return (int64_t)timeline.local_count << 32 | (timeline.top - timeline.levels); }

int64_t check_begin_loop(struct check_site *site) {
  settle_stores();
  int64_t mark = check_enter();
  size_t count = (size_t)(timeline.top - timeline.levels) + 1;
  if (count == level_capacity) {
    level_capacity *= 2;
    struct loop_level *levels = allocate_record(level_capacity * sizeof *levels);
    memcpy(levels, timeline.levels, count * sizeof *levels);
    if (timeline.levels != first_levels)
      free(timeline.levels);
    timeline.levels = levels;
  }
  timestamp_t start = tick();
  timeline.top = timeline.levels + count;
  *timeline.top = (struct loop_level){start, start, site, timeline.local_count};
  return mark;
}

void check_begin_iteration(void) {
  settle_stores();
  timeline.top->iteration = tick();
  timeline.local_count = timeline.top->local_count;
}

void check_leave(int64_t mark) {
  settle_stores();
  timeline.top = timeline.levels + (uint32_t)mark;
  timeline.local_count = (size_t)(mark >> 32);
}
