#include "row_groups.h"
#include "entry.h"
#include "error.h"

#include <stdlib.h>

enum {
  /* A group's memory is held until its last row is deleted, so a group is no larger than this. */
  MAX_GROUP_BYTES = 64 << 20,
  ROW_ALIGNMENT = 256,
  HOST_ALIGNMENT = 16,
};

static bool is_absent(const struct device *device, const struct span *span) {
  const struct node *node = tree_at_or_below(&device->table.by_host, span_end(span) - 1);
  return !node || entry_end(CONTAINER_OF(node, struct entry, by_host)) <= span->host;
}

static bool can_join_group(const struct device *device, const struct span *span) {
  bool is_row = span->pointer && span->item < 0 && !span->parent;
  bool only_finds = span->flags & (ACCGO_PRESENT | ACCGO_NO_CREATE);
  bool has_fitting_size = span->size > 0 && span->size <= MAX_GROUP_BYTES / 2;
  return is_row && !only_finds && has_fitting_size && !span->group && is_absent(device, span);
}

/* Rows that touch on the host touch on the device. Others keep their alignment, and have a gap, so that a pointer just
 * past one row is not taken for the next. */
static size_t distance_on_device(const struct span *row, const struct span *next) {
  if (next->host == span_end(row))
    return row->size;
  size_t skew = ((uintptr_t)next->host - (uintptr_t)row->host) % HOST_ALIGNMENT;
  return (row->size / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT + skew;
}

/* Places the rows of one item from first on, while they fit. Returns the bytes that they need. */
static size_t lay_out_group(const struct device *device, const struct plan *plan, struct span *first,
                            struct row_group *group) {
  struct span *last = first;
  first->group = group;
  first->group_offset = 0;
  group->users = 1;
  for (struct span *span = first + 1; span != plan_end(plan); span++) {
    if (span->name != first->name || span->host < span_end(last) || !can_join_group(device, span))
      continue;
    size_t offset = last->group_offset + distance_on_device(last, span);
    if (offset + span->size > MAX_GROUP_BYTES)
      break;
    span->group = group;
    span->group_offset = offset;
    group->users++;
    last = span;
  }
  return last->group_offset + last->size;
}

void row_groups_assign(const struct action *action, struct plan *plan) {
  const struct driver *driver = action->device->driver;
  if (!driver->groups_rows)
    return;
  FOR_EACH_SPAN(span, plan) {
    if (!can_join_group(action->device, span))
      continue;
    struct row_group *group = allocate_record(sizeof *group);
    size_t size = lay_out_group(action->device, plan, span, group);
    /* If this fails, each row tries for itself. */
    group->memory = driver->allocate(action, size, span->host);
  }
}

void row_groups_unassign(struct device *device, struct plan *plan) {
  FOR_EACH_SPAN(span, plan) {
    if (span->group)
      row_group_leave(device, span->group);
    span->group = NULL;
  }
}

void row_group_leave(struct device *device, struct row_group *group) {
  if (atomic_fetch_sub(&group->users, 1) > 1)
    return;
  if (group->memory)
    device->driver->release(device, group->memory);
  free(group);
}
