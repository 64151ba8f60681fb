/* Checks all the iterations of a loop at once, where each of its accesses (a sweep) has a constant stride. If the
 * iterations cannot conflict with each other, their accesses count as those of the code around the loop. In any doubt
 * check_sweep returns false, and the program runs the version of the loop that checks each access. */
#include "access.h"
#include "stores.h"

static bool is_in_known_cells(const struct check_sweep *sweep) {
  site_location(sweep->site);
  const struct allocation *allocation = find_allocation(sweep->site, sweep->first, sweep->base);
  return allocation && sweep->size == allocation->granule &&
         lies_in(sweep->first, allocation->memory, allocation->size) &&
         lies_in(sweep->last, allocation->memory, allocation->size) &&
         ((uintptr_t)sweep->first | (uintptr_t)sweep->second) % allocation->granule == 0;
}

/* Whether different iterations touch different cells through a write and another access. */
static bool are_independent(const struct check_sweep *write, const struct check_sweep *other) {
  if (MAXIMUM(write->first, write->last) < MINIMUM(other->first, other->last) ||
      MAXIMUM(other->first, other->last) < MINIMUM(write->first, write->last))
    return true;
  ptrdiff_t stride = write->second - write->first, distance = other->first - write->first;
  return stride != 0 && stride == other->second - other->first && (distance == 0 || distance % stride != 0);
}

/* Updates a cell for an access. Returns false if the access needs the full checks. */
static bool update_cell(struct cell *cell, timestamp_t timestamp, bool is_write) {
  const struct loop_level *reader = concurrent_level(cell->read);
  if (concurrent_level(cell->write))
    return false;
  if (is_write) {
    if (reader || state_of(cell) == UNMAPPED)
      return false;
    cell->write = timestamp | DEVICE_NEWER;
    return true;
  }
  bool may_race = reader && (reader == timeline.levels || cell->read & TIMESTAMP_ATOMIC);
  if (!is_valid_on_device(cell) || may_race)
    return false;
  if (!reader)
    cell->read = timestamp;
  return true;
}

static bool sweep_cells(const struct check_sweep *sweep, int64_t count) {
  struct allocation *allocation = sweep->site->allocation;
  ptrdiff_t step = (sweep->second - sweep->first) / (ptrdiff_t)allocation->granule;
  struct cell *cells = &allocation->cells[(size_t)(sweep->first - allocation->memory) >> allocation->granule_bits];
  count = step == 0 ? 1 : count;
  for (int64_t i = 0; i < count;) {
    /* Neighbouring cells are mostly equal, so one result serves for a whole run of them. */
    int64_t start = i;
    struct cell before = cells[i * step], after = before;
    if (!update_cell(&after, timeline.now | sweep->site->tag, sweep->is_write))
      return false;
    while (i < count && cells[i * step].write == before.write && cells[i * step].read == before.read) {
      cells[i * step] = after;
      i++;
    }
    if (state_of(&before) == state_of(&after))
      continue;
    for (int64_t j = start; j < i; j++)
      refresh_snapshot(allocation, sweep->first + j * (sweep->second - sweep->first));
  }
  return true;
}

int64_t check_sweep(const struct check_sweep *sweeps, int64_t sweep_count, int64_t iterations) {
  settle_stores();
  for (int64_t i = 0; i < sweep_count; i++) {
    if (!is_in_known_cells(&sweeps[i]))
      return false;
    for (int64_t j = 0; sweeps[i].is_write && j < sweep_count; j++)
      if (!are_independent(&sweeps[i], &sweeps[j]))
        return false;
  }
  for (int64_t i = 0; i < sweep_count; i++)
    if (!sweep_cells(&sweeps[i], iterations))
      return false;
  return true;
}
