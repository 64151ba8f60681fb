/* Checks all the iterations of a simple loop at once. Where they cannot conflict with each other,
 * their accesses count as those of the code around the loop. Anything amiss is left
 * to the version of the loop that checks each access. */
#include "access.h"

static bool is_in_known_cells(const struct check_sweep *sweep) {
  place_of_site(sweep->site);
  const struct area *area = find_area(sweep->site, sweep->first, sweep->base);
  return area && sweep->size == area->grain && lies_in(sweep->first, area->memory, area->size) &&
         lies_in(sweep->last, area->memory, area->size) &&
         ((uintptr_t)sweep->first | (uintptr_t)sweep->second) % area->grain == 0;
}

/* Whether different iterations touch different cells through a write and another access. */
static bool keeps_apart(const struct check_sweep *write, const struct check_sweep *other) {
  if (MAXIMUM(write->first, write->last) < MINIMUM(other->first, other->last) ||
      MAXIMUM(other->first, other->last) < MINIMUM(write->first, write->last))
    return true;
  ptrdiff_t stride = write->second - write->first, distance = other->first - write->first;
  return stride != 0 && stride == other->second - other->first && (distance == 0 || distance % stride != 0);
}

/* Changes a cell as an access does, unless that needs a closer look. */
static bool pass_over(struct cell *cell, stamp_t stamp, bool is_write) {
  const struct loop_level *reader = concurrent_level(cell->read);
  if (concurrent_level(cell->write))
    return false;
  if (is_write) {
    if (reader || state_of(cell) == UNMAPPED)
      return false;
    cell->write = stamp | DEVICE_NEWER;
    return true;
  }
  if ((state_of(cell) != AGREED && state_of(cell) != DEVICE_NEWER) || reader == timeline.levels ||
      (reader && cell->read & STAMP_ATOMIC))
    return false;
  if (!reader)
    cell->read = stamp;
  return true;
}

static bool sweep_cells(const struct check_sweep *sweep, int64_t count) {
  struct area *area = sweep->site->area;
  ptrdiff_t step = (sweep->second - sweep->first) / (ptrdiff_t)area->grain;
  struct cell *cells = &area->cells[(size_t)(sweep->first - area->memory) >> area->grain_bits];
  count = step == 0 ? 1 : count;
  for (int64_t i = 0; i < count;) {
    /* Neighbours mostly have one history, and so one fate. */
    int64_t start = i;
    struct cell before = cells[i * step], after = before;
    if (!pass_over(&after, timeline.now | sweep->site->tag, sweep->is_write))
      return false;
    for (; i < count && cells[i * step].write == before.write && cells[i * step].read == before.read; i++)
      cells[i * step] = after;
    for (; state_of(&before) != state_of(&after) && start < i; start++)
      refresh_seen(area, sweep->first + start * (sweep->second - sweep->first));
  }
  return true;
}

int64_t check_sweep(const struct check_sweep *sweeps, int64_t sweep_count, int64_t iterations) {
  for (int64_t i = 0; i < sweep_count; i++) {
    if (!is_in_known_cells(&sweeps[i]))
      return false;
    for (int64_t j = 0; sweeps[i].is_write && j < sweep_count; j++)
      if (!keeps_apart(&sweeps[i], &sweeps[j]))
        return false;
  }
  for (int64_t i = 0; i < sweep_count; i++)
    if (!sweep_cells(&sweeps[i], iterations))
      return false;
  return true;
}
