/* Races for the variables of a gang or of an iteration, between the iterations of loops in it. */
#include "access.h"

#include <stdlib.h>
#include <string.h>

struct local {
  const struct check_site *site;
  const char *start, *base;
  size_t size, unit;
  stamp_t born;
  /* These outlast the variable. What is older than born counts as no access. */
  struct cell *cells;
  size_t capacity;
  const struct check_site *loop; /* for a temporary, the last one whose iterations all wrote it */
};

static struct local *locals;
static size_t local_capacity;

void check_local(struct check_site *site, char *address, const char *base, size_t size, size_t unit) {
  if (size > PTRDIFF_MAX)
    return;
  size_t index = timeline.top->local_count;
  while (index < timeline.local_count && locals[index].site != site)
    index++;
  /* A declaration that a loop runs again ends the variables after it. */
  if (index == timeline.local_count || locals[index].start != address)
    index = timeline.local_count;
  if (index == local_capacity) {
    local_capacity = 2 * local_capacity + 16;
    struct local *larger = allocate_record(local_capacity * sizeof *larger);
    if (locals)
      memcpy(larger, locals, index * sizeof *larger);
    free(locals);
    locals = larger;
  }
  struct local *local = &locals[index];
  if (local->capacity < size / unit) {
    free(local->cells);
    local->capacity = size / unit;
    local->cells = allocate_record(local->capacity * sizeof *local->cells);
  }
  *local = (struct local){site, address, base, size, unit, tick(), local->cells, local->capacity, NULL};
  timeline.local_count = index + 1;
}

static bool belongs_to_gang(const struct local *local) {
  for (const struct loop_level *level = timeline.top; level > timeline.levels; level--)
    if (level->site->flags & CHECK_GANGS)
      return local->born >= level->iteration;
  return true;
}

static const struct loop_level *racing_level(const struct local *local, stamp_t stamp) {
  const struct loop_level *level = stamp < local->born ? NULL : concurrent_level(stamp);
  if (level && level->site->flags & CHECK_GANG_ONLY && belongs_to_gang(local))
    return NULL;
  return level;
}

static void report_local(const struct local *local, const char *address, const struct touch *touch, stamp_t other,
                         bool other_writes, const struct check_site *loop) {
  struct access access = {
      stamp_place(touch->tag), touch->is_write, true, label_of_site(local->site, local->base), address, touch->size};
  fault_race(&access, other, other_writes, loop);
}

/* Every compiler gives each iteration its own copy of a scalar that it writes before it reads. So
 * for those, only a value that passes from one iteration to another, or out of the loop, is a
 * fault. The cell's read stamp holds the start of the loop whose iterations have all written it. */
static void touch_temporary(struct local *local, const struct touch *touch) {
  struct cell *cell = local->cells;
  const struct loop_level *level = racing_level(local, cell->write);
  if (cell->write & touch->tag & STAMP_ATOMIC)
    return;
  if (touch->is_write) {
    cell->write = timeline.now | touch->tag;
    cell->read = level ? level->start : 0;
    local->loop = level ? level->site : NULL;
    return;
  }
  bool has_ended = cell->read >= local->born;
  for (const struct loop_level *open = timeline.top; has_ended && open > timeline.levels; open--)
    has_ended = open->start != cell->read;
  if (level || has_ended)
    report_local(local, local->start, touch, cell->write, true, level ? level->site : local->loop);
}

static void touch_local_cell(const struct local *local, size_t index, const struct touch *touch) {
  struct cell *cell = &local->cells[index];
  const char *address = local->start + index * local->unit;
  const struct loop_level *writer = racing_level(local, cell->write);
  const struct loop_level *reader = racing_level(local, cell->read);
  if (writer && !(cell->write & touch->tag & STAMP_ATOMIC))
    report_local(local, address, touch, cell->write, true, writer->site);
  else if (reader && touch->is_write && !(cell->read & touch->tag & STAMP_ATOMIC))
    report_local(local, address, touch, cell->read, false, reader->site);
  if (touch->is_write)
    cell->write = timeline.now | touch->tag;
  else if (!reader)
    cell->read = timeline.now | touch->tag;
}

bool touch_local(const char *address, const struct touch *shared_touch) {
  struct local *local = locals + timeline.local_count;
  while (local != locals && !lies_in(address, local[-1].start, local[-1].size))
    local--;
  if (local-- == locals)
    return false;
  struct touch touch = *shared_touch;
  if (touch.flags & CHECK_REDUCTION) /* only shared data is combined under a lock */
    touch.tag &= ~(stamp_t)STAMP_ATOMIC;
  if (local->site->flags & CHECK_TEMPORARY) {
    touch_temporary(local, &touch);
    return true;
  }
  size_t offset = (size_t)(address - local->start), end = MINIMUM(offset + touch.size, local->size);
  for (size_t i = offset / local->unit; i * local->unit < end; i++)
    touch_local_cell(local, i, &touch);
  return true;
}
