#include "areas.h"
#include "pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COARSEST_GRAIN_BITS = 3, CHECKED_DEVICES = 2, LAUNCHES_IN_DOUBT = 8, NEAR_BYTES = 4096 };

static struct tree area_tree, mirrors_by_host[CHECKED_DEVICES], mirrors_by_memory, mirrors_by_origin;
static struct area *free_areas;
static struct mirror *mirrors_in_doubt;

#define MIRROR_OF(node, member) ((node) ? CONTAINER_OF(node, struct mirror, member) : NULL)

struct area *area_at(const char *memory) {
  struct area *area = (struct area *)tree_at_or_below(&area_tree, memory);
  return area && lies_in(memory, area->memory, area->size) ? area : NULL;
}

static int grain_bits_for(const char *memory, size_t size) {
  return __builtin_ctzl((uintptr_t)memory | size | 1 << COARSEST_GRAIN_BITS);
}

static void set_grain(struct area *area, int bits) {
  area->grain_bits = bits;
  area->grain = (size_t)1 << bits;
  area->spread = sizeof(struct cell) >> bits;
  area->cells = allocate_record((area->size >> bits) * sizeof *area->cells);
}

void checker_allocated(enum memory_kind kind, char *memory, size_t size) {
  checker_enter();
  struct area *area = free_areas ? free_areas : allocate_record(sizeof *area);
  free_areas = area->next_free;
  *area = (struct area){.memory = memory, .size = size, .kind = kind};
  tree_insert(&area_tree, &area->node, memory);
  if (kind != PRIVATE_MEMORY) {
    set_grain(area, grain_bits_for(memory, size));
    watch(memory, size, 1);
    loss_clear(memory, size);
  }
  checker_leave();
}

void checker_allow(char *host, size_t size) {
  checker_enter();
  if (!area_at(host))
    checker_allocated(PRIVATE_MEMORY, host, size);
  checker_leave();
}

struct cell *cells_of(struct area *area, const char *memory, size_t size) {
  int bits = grain_bits_for(memory, size);
  if (bits < area->grain_bits) {
    struct cell *coarse = area->cells;
    int split = area->grain_bits - bits;
    set_grain(area, bits);
    for (size_t i = 0; i < area->size >> bits; i++)
      if (coarse[i >> split].write || coarse[i >> split].read)
        area->cells[i] = coarse[i >> split];
    free(coarse);
  }
  return &area->cells[(size_t)(memory - area->memory) >> area->grain_bits];
}

struct mirror *mirror_before(const char *memory) {
  struct node *node = tree_at_or_below(&mirrors_by_memory, memory);
  return MIRROR_OF(node, by_memory);
}

struct mirror *mirror_at(struct area *area, const char *memory) {
  struct mirror *mirror = area->last_mirror;
  if (!mirror || !lies_in(memory, mirror->memory, mirror->size)) {
    mirror = mirror_before(memory);
    if (!mirror || !lies_in(memory, mirror->memory, mirror->size))
      return NULL;
  }
  return area->last_mirror = mirror;
}

struct mirror *mirror_from(const char *base) {
  struct node *node = tree_find(&mirrors_by_origin, base);
  return MIRROR_OF(node, by_origin);
}

static struct mirror *first_mirror(int device, const char *host, const char *end) {
  if (host >= end)
    return NULL;
  struct node *node = tree_at_or_below(&mirrors_by_host[device], host);
  struct mirror *mirror = MIRROR_OF(node, by_host);
  if (mirror && lies_in(host, mirror->host, mirror->size))
    return mirror;
  node = tree_at_or_above(&mirrors_by_host[device], host);
  return node && node->key < end ? MIRROR_OF(node, by_host) : NULL;
}

struct mirror *mirror_next(struct mirror *mirror, const char *host, size_t size) {
  int device = mirror ? mirror->device->number : 0;
  mirror = first_mirror(device, mirror ? mirror->host + mirror->size : host, host + size);
  while (!mirror && ++device < CHECKED_DEVICES)
    mirror = first_mirror(device, host, host + size);
  return mirror;
}

static void fill_states(struct area *area, const char *memory, size_t size, enum cell_state from, enum cell_state to) {
  const char *at;
  FOR_EACH_CELL(cell, at, area, memory, size) {
    if (state_of(cell) == from)
      set_state(cell, to);
  }
}

/* Data that is only created needs no host memory behind it. */
static bool is_backed(const char *host, size_t size) {
  size_t offset = (uintptr_t)host % (size_t)sysconf(_SC_PAGESIZE);
  return msync((char *)host - offset, size + offset, MS_ASYNC) == 0;
}

void checker_mapped(const struct action *action, const struct span *span, const struct entry *entry) {
  checker_enter();
  struct area *area = area_at(entry->memory);
  if (!area || !area->cells || !lies_in(entry->memory + entry->size - 1, area->memory, area->size)) {
    checker_leave();
    return;
  }
  place_t directive = place_of_directive(action->site);
  const char *name = span->name ? intern(span->name) : places[directive].name;
  struct mirror *mirror = allocate_record(sizeof *mirror);
  *mirror = (struct mirror){
      .device = entry->device,
      .area = area,
      .host = entry->host,
      .memory = entry->memory,
      .size = entry->size,
      .label = {name, span->base, NULL, span->position, directive},
      .is_borrowed = !entry->block,
  };
  tree_insert(&mirrors_by_host[entry->device->number], &mirror->by_host, entry->host);
  tree_insert(&mirrors_by_memory, &mirror->by_memory, entry->memory);
  tree_insert(&mirrors_by_origin, &mirror->by_origin, entry_translate(entry, span->base));
  watch(entry->host, entry->size, 1);
  if (span->flags & ACCGO_TO || is_backed(entry->host, entry->size))
    mirror->seen = memcpy(allocate_aligned(entry->size, 1), entry->host, entry->size);
  if (!entry->block) {
    fill_states(area, entry->memory, entry->size, DEVICE_NEWER, AGREED);
  } else if (entry->size != area->size) {
    if (entry->block->users == 1)
      fill_states(area, area->memory, area->size, UNWRITTEN, UNMAPPED);
    fill_states(area, entry->memory, entry->size, UNMAPPED, UNWRITTEN);
  }
  checker_leave();
}

/* Records as lost the values that only the device has. */
static void discard_newer(struct mirror *mirror, place_t directive) {
  struct loss loss = {mirror->label, DISCARDED, .directive = directive};
  const char *at;
  mirror_reconcile(mirror, mirror->host, mirror->size);
  FOR_EACH_CELL(cell, at, mirror->area, mirror->memory, mirror->size) {
    if (state_of(cell) != DEVICE_NEWER)
      continue;
    char *host = mirror_host(mirror, at);
    loss.writer = stamp_place(cell->write);
    if (sides_agree(mirror, at))
      loss_clear(host, mirror->area->grain);
    else
      loss_add(host, mirror->area->grain, host, &loss);
  }
}

static void remove_mirror(struct mirror *mirror) {
  tree_remove(&mirrors_by_host[mirror->device->number], &mirror->by_host);
  tree_remove(&mirrors_by_memory, &mirror->by_memory);
  tree_remove(&mirrors_by_origin, &mirror->by_origin);
  for (struct mirror **link = &mirrors_in_doubt; mirror->launches_in_doubt > 0; link = &(*link)->next_in_doubt) {
    if (*link == mirror) {
      *link = mirror->next_in_doubt;
      break;
    }
  }
  watch(mirror->host, mirror->size, -1);
  mirror->area->last_mirror = NULL;
  free(mirror->seen);
  free(mirror);
}

/* For memory that outlasts its mirror. */
static void disown_cells(struct mirror *mirror) {
  const char *at;
  FOR_EACH_CELL(cell, at, mirror->area, mirror->memory, mirror->size) {
    if (!mirror->is_borrowed)
      *cell = (struct cell){.write = UNMAPPED};
    else if (state_of(cell) != UNWRITTEN)
      set_state(cell, AGREED);
  }
}

void checker_unmapped(const struct action *action, const struct entry *entry) {
  checker_enter();
  struct mirror *mirror = first_mirror(entry->device->number, entry->host, entry->host + 1);
  if (mirror) {
    if (mirror->seen && !mirror->is_borrowed)
      discard_newer(mirror, place_of_directive(action->site));
    if (mirror->is_borrowed || mirror->size != mirror->area->size)
      disown_cells(mirror);
    remove_mirror(mirror);
  }
  checker_leave();
}

void checker_released(const char *memory) {
  checker_enter();
  struct area *area = (struct area *)tree_find(&area_tree, memory);
  if (area) {
    /* Memory from acc_malloc may be freed before acc_unmap_data. */
    for (struct mirror *mirror; (mirror = mirror_before(area->memory + area->size - 1)) && mirror->area == area;)
      remove_mirror(mirror);
    tree_remove(&area_tree, &area->node);
    if (area->cells)
      watch(area->memory, area->size, -1);
    free(area->cells);
    *area = (struct area){.next_free = free_areas};
    free_areas = area;
  }
  checker_leave();
}

bool is_unwritten(const struct area *area, const struct cell *cell, const char *memory) {
  static const uint16_t poison[] = {0x7fff, 0x7fff, 0x7fff, 0x7fff, 0x7fff};
  return state_of(cell) == UNWRITTEN && memcmp(memory, (const char *)poison + (uintptr_t)memory % 2, area->grain) == 0;
}

bool sides_agree(const struct mirror *mirror, const char *memory) {
  if (memcmp(memory, mirror_host(mirror, memory), mirror->area->grain) == 0)
    return true;
  const char *word = memory - (uintptr_t)memory % sizeof(void *), *on_device, *on_host;
  if (word < mirror->memory || word + sizeof(void *) > mirror->memory + mirror->size)
    return false;
  memcpy(&on_device, word, sizeof on_device);
  memcpy(&on_host, mirror_host(mirror, word), sizeof on_host);
  const struct mirror *target = mirror_from(on_device);
  target = target ? target : mirror_before(on_device);
  return target && (uintptr_t)on_device - (uintptr_t)on_host == (uintptr_t)target->memory - (uintptr_t)target->host;
}

static void note_host_write(struct cell *cell, place_t writer) {
  stamp_t time = cell->write / STAMP_TICK * STAMP_TICK;
  cell->write = time | tag_of(writer) | (state_of(cell) == UNWRITTEN ? UNWRITTEN : HOST_NEWER);
}

void mirror_host_wrote(struct mirror *mirror, const char *host, size_t size, place_t writer) {
  const char *at, *memory = mirror_memory(mirror, host);
  FOR_EACH_CELL(cell, at, mirror->area, memory, size) {
    note_host_write(cell, writer);
  }
  mirror->host_wrote_at = tick();
}

void mirror_reconcile(struct mirror *mirror, const char *host, size_t size) {
  const char *at, *memory = mirror_memory(mirror, host);
  if (!mirror->seen || memcmp(host, mirror->seen + (host - mirror->host), size) == 0)
    return;
  FOR_EACH_CELL(cell, at, mirror->area, memory, size) {
    size_t offset = (size_t)(at - mirror->memory), grain = mirror->area->grain;
    bool was_announced = state_of(cell) == HOST_NEWER || state_of(cell) == UNWRITTEN;
    if (!was_announced && memcmp(mirror->host + offset, mirror->seen + offset, grain) != 0) {
      note_host_write(cell, mirror->borrower);
      mirror->host_wrote_at = tick();
    }
  }
  memcpy(mirror->seen + (host - mirror->host), host, size);
}

void mirror_doubt(struct mirror *mirror, const char *lent, place_t borrower) {
  /* What the last call wrote near its pointer is put down to it, and the rest to a later one. */
  if (mirror->lent && mirror->borrower != borrower)
    mirror_reconcile(mirror, mirror->lent, MINIMUM((size_t)(mirror->host + mirror->size - mirror->lent), NEAR_BYTES));
  mirror->lent = lent;
  if (mirror->launches_in_doubt == 0) {
    mirror->next_in_doubt = mirrors_in_doubt;
    mirrors_in_doubt = mirror;
  }
  mirror->launches_in_doubt = LAUNCHES_IN_DOUBT;
  mirror->borrower = borrower;
}

void mirrors_resolve_doubts(void) {
  for (struct mirror **link = &mirrors_in_doubt, *mirror; (mirror = *link);) {
    mirror_reconcile(mirror, mirror->host, mirror->size);
    if (--mirror->launches_in_doubt == 0)
      *link = mirror->next_in_doubt;
    else
      link = &mirror->next_in_doubt;
  }
}
