/* Finds races on private variables: one that belongs to a gang or an iteration is shared by the loops nested in it. */
#include "access.h"
#include "stores.h"

#include <stdlib.h>
#include <string.h>

struct local {
  const struct check_site *site;
  const char *start, *base;
  size_t size, unit;
  timestamp_t created_at;
  /* The cells are reused for later variables, so any timestamp from before this one's creation is ignored. */
  struct cell *cells;
  size_t capacity;
  /* For a temporary: the last loop of which several iterations wrote it, and the start of that loop. */
  const struct check_site *loop;
  timestamp_t level_start;
};

static struct local *locals;
static size_t local_capacity;

void check_local(struct check_site *site, char *address, const char *base, size_t size, size_t unit) {
  settle_stores();
  if (size > PTRDIFF_MAX)
    return;
  site_location(site); /* for label_of_site */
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
  *local = (struct local){site, address, base, size, unit, tick(), local->cells, local->capacity, NULL, 0};
  timeline.local_count = index + 1;
}

static bool belongs_to_gang(const struct local *local) {
  for (const struct loop_level *level = timeline.top; level > timeline.levels; level--)
    if (level->site->flags & CHECK_GANGS)
      return local->created_at >= level->iteration;
  return true;
}

static const struct loop_level *racing_level(const struct local *local, timestamp_t timestamp) {
  const struct loop_level *level = timestamp < local->created_at ? NULL : concurrent_level(timestamp);
  if (level && level->site->flags & CHECK_GANG_ONLY && belongs_to_gang(local))
    return NULL;
  return level;
}

static void report_local(const struct local *local, const char *address, const struct access *access, timestamp_t other,
                         enum conflict conflict, const struct check_site *loop) {
  struct access_info info = {
      location_in(access->tag), access->is_write, true, label_of_site(local->site, local->base), address, access->size};
  fault_race(&info, other, conflict, loop);
}

static void on_temporary_differs(const struct store *store, const struct access *access) {
  struct local *local = store->owner;
  (void)access;
  store->cell->read = local->level_start;
}

static void on_local_differs(const struct store *store, const struct access *access) {
  timestamp_t other = store->cell->write;
  report_local(store->owner, store->address, access, other, WITH_WRITE, concurrent_level(other)->site);
  store->cell->write = timeline.now | access->tag;
}

/* Every compiler gives each iteration its own copy of a scalar that it writes before it reads. So for those, only a
 * value that passes from one iteration to another, or out of the loop, is a fault. The cell's read timestamp holds the
 * start of the loop whose iterations have written different values. */
static void on_temporary_access(struct local *local, const struct access *access) {
  struct cell *cell = local->cells;
  const struct loop_level *level = racing_level(local, cell->write);
  if (cell->write & access->tag & TIMESTAMP_ATOMIC)
    return;
  if (access->is_write) {
    cell->write = timeline.now | access->tag;
    local->loop = level ? level->site : NULL;
    local->level_start = level ? level->start : 0;
    if (level && access->is_before_store && cell->read != level->start)
      defer_store((struct store){on_temporary_differs, local, cell, local->start, local->size}, access);
    else
      cell->read = local->level_start;
    return;
  }
  bool has_ended = cell->read >= local->created_at;
  for (const struct loop_level *open = timeline.top; has_ended && open > timeline.levels; open--)
    has_ended = open->start != cell->read;
  if (level || has_ended)
    report_local(local, local->start, access, cell->write, WITH_WRITE, level ? level->site : local->loop);
}

static void on_local_cell_access(struct local *local, size_t index, const struct access *access) {
  struct cell *cell = &local->cells[index];
  const char *address = local->start + index * local->unit;
  const struct loop_level *writer = racing_level(local, cell->write);
  const struct loop_level *reader = racing_level(local, cell->read);
  bool races_write = writer && !(cell->write & access->tag & TIMESTAMP_ATOMIC);
  bool races_read = reader && access->is_write && !(cell->read & access->tag & TIMESTAMP_ATOMIC);
  if (is_part_of_store(access, cell))
    return;
  if (races_write && local->site->flags & CHECK_LOST_RESULT) {
    report_local(local, address, access, cell->write, WITH_LOST_WRITE, writer->site);
  } else if (races_write && !races_read && access->is_before_store) {
    defer_store((struct store){on_local_differs, local, cell, address, local->unit}, access);
    return;
  } else if (races_write) {
    report_local(local, address, access, cell->write, races_read ? WITH_BOTH : WITH_WRITE, writer->site);
  } else if (races_read) {
    report_local(local, address, access, cell->read, WITH_READ, reader->site);
  }
  if (access->is_write)
    cell->write = timeline.now | access->tag;
  else if (!reader)
    cell->read = timeline.now | access->tag;
}

/* The innermost private variable that holds an address, or null. */
static struct local *find_local(const char *address) {
  for (size_t i = timeline.local_count; i > 0; i--)
    if (lies_in(address, locals[i - 1].start, locals[i - 1].size))
      return &locals[i - 1];
  return NULL;
}

bool on_local_access(const char *address, const struct access *original) {
  struct local *local = find_local(address);
  if (!local)
    return false;
  struct access access = *original;
  if (access.flags & CHECK_REDUCTION) /* only shared data is combined under a lock */
    access.tag &= ~(timestamp_t)TIMESTAMP_ATOMIC;
  if (local->site->flags & CHECK_TEMPORARY) {
    on_temporary_access(local, &access);
    return true;
  }
  size_t offset = (size_t)(address - local->start), end = MINIMUM(offset + access.size, local->size);
  for (size_t i = offset / local->unit; i * local->unit < end; i++)
    on_local_cell_access(local, i, &access);
  return true;
}
