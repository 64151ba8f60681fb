/* Learns what OpenMP code has mapped and unmapped. libomptarget tells where a byte is but not how far its entry
 * reaches, so only the ranges that OpenACC asks about are cached. */
#include "../core/present.h"
#include "omptarget.h"

enum { HOLE_PROBES = 64 };

static const struct accgo_site openmp_site = {.name = "OpenMP"};

/* The shift of a byte is its device address minus its host address, or 0 if it is not mapped. All the bytes of one
 * mapping have the same shift, which is how the limits of a mapping are found. */
static uintptr_t shift_of(const struct device *device, const char *host) {
  const char *memory = omptarget_lookup(device, host);
  return memory ? (uintptr_t)memory - (uintptr_t)host : 0;
}

bool omptarget_is_current(const struct entry *entry) {
  uintptr_t shift = (uintptr_t)entry->memory - (uintptr_t)entry->host;
  return shift_of(entry->device, entry->host) == shift && shift_of(entry->device, entry_end(entry) - 1) == shift;
}

void omptarget_reclaim(struct device *device, const char *memory, size_t size) {
  for (;;) {
    struct node *node = tree_at_or_below(&device->table.by_memory, memory + size - 1);
    if (!node)
      return;
    struct entry *entry = CONTAINER_OF(node, struct entry, by_memory);
    if (entry->memory + entry->size <= memory || entry->owner == OWNER_LOCAL || entry->structured > 0)
      return;
    present_forget(entry);
  }
}

/* Bisects from a byte that has a shift towards one that has not, for the last that has it. */
static const char *last_with_shift(const struct device *device, const char *inside, const char *outside,
                                   uintptr_t shift) {
  while ((outside - inside) / 2 != 0) {
    const char *middle = inside + (outside - inside) / 2;
    if (shift_of(device, middle) == shift)
      inside = middle;
    else
      outside = middle;
  }
  return inside;
}

/* Adds an entry for the bytes from first to last, which OpenMP code has mapped. */
static void cache_mapping(struct device *device, const char *first, const char *last) {
  struct span span = {.host = (char *)first, .size = (size_t)(last - first) + 1};
  span.base = span.host;
  char *memory = omptarget_lookup(device, first);
  omptarget_reclaim(device, memory, span.size);
  struct entry *entry = present_insert(device, &openmp_site, &span, memory, NULL);
  entry_set_foreign_owner(entry, OWNER_FOREIGN_CODE);
  entry->created_at = 0;
  device->table.has_foreign_code_entries = true;
}

/* Samples a range for a byte with another shift. Two mappings can have the same shift by chance, with an unmapped gap
 * between them as wide as the heap's header between their copies. */
static const char *find_hole(const struct device *device, const char *first, const char *last, uintptr_t shift) {
  ptrdiff_t step = MAXIMUM((last - first) / HOLE_PROBES, (ptrdiff_t)sizeof(void *));
  for (const char *at = first + step; at < last; at += step)
    if (shift_of(device, at) != shift)
      return at;
  return NULL;
}

/* Adds entries for whatever is mapped at the two ends of a range that has none. */
static void cache_ends(struct device *device, const char *first, const char *last) {
  uintptr_t head = shift_of(device, first), tail = first == last ? head : shift_of(device, last);
  if (head && head == tail) {
    const char *hole = find_hole(device, first, last, head);
    if (hole) {
      cache_ends(device, first, hole);
      cache_ends(device, hole + 1, last);
    } else {
      cache_mapping(device, first, last);
    }
    return;
  }
  if (head)
    cache_ends(device, first, last_with_shift(device, first, last, head));
  if (tail)
    cache_ends(device, last_with_shift(device, last, first, tail), last);
}

static bool is_stale(const struct entry *entry, const char *host) {
  /* OpenMP cannot unmap what a data region holds, and the current directive still needs an entry that it is
   * removing. */
  if (entry->owner == OWNER_LOCAL || entry->structured > 0 || entry->dynamic == 0)
    return false;
  if (!omptarget_is_current(entry))
    return true;
  return host > entry->host && omptarget_lookup(entry->device, host) != entry_translate(entry, host);
}

void omptarget_refresh(struct device *device, const void *host, size_t size) {
  const char *at = host, *end = at + size;
  while (at && at < end) {
    struct entry *entry = present_first(device, at, (size_t)(end - at));
    if (entry && is_stale(entry, at)) {
      present_forget(entry);
      continue;
    }
    const char *stop = entry ? entry->host : end;
    const char *next = entry ? entry_end(entry) : end;
    if (at < stop)
      cache_ends(device, at, stop - 1);
    at = next;
  }
}

/* The shift of the section that an unmapped byte lies before, as p[0] does for p[10:n]; or 0. libomptarget finds that
 * section when it is given an item of size zero. */
static uintptr_t shift_from_before(struct device *device, const char *host) {
  if (omptarget_lookup(device, host))
    return 0;
  struct action action = {.device = device, .site = &openmp_site, .async = ACCGO_ASYNC_SYNC};
  const char *memory = omptarget_map(omptarget.begin, &action, &(struct span){.host = (char *)host},
                                     OMPTARGET_RETURN_BASE | OMPTARGET_MEMBER | ACCGO_IMPLICIT);
  return memory ? (uintptr_t)memory - (uintptr_t)host : 0;
}

struct entry *omptarget_find_section(struct device *device, const void *base) {
  const char *before = base;
  uintptr_t shift = shift_from_before(device, before);
  if (!shift)
    return NULL;
  /* Finds the last byte before the section, by doubling the step and then halving it. */
  size_t step = 1;
  while (shift_from_before(device, before + step) == shift) {
    before += step;
    step *= 2;
  }
  for (step /= 2; step > 0; step /= 2)
    if (shift_from_before(device, before + step) == shift)
      before += step;
  omptarget_refresh(device, before + 1, 1);
  return present_first(device, before + 1, 1);
}
