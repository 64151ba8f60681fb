#include "shadow.h"
#include "../core/readable.h"
#include "pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_GRANULE_BITS = 3, CHECKED_DEVICES = 2, SCANS_AFTER_ESCAPE = 8, NEAR_BYTES = 4096 };

static struct tree allocations, mappings_by_host[CHECKED_DEVICES], mappings_by_memory, mappings_by_base;
static struct allocation *free_allocations;
static struct mapping *escaped_mappings;

#define MAPPING_OF(node, member) ((node) ? CONTAINER_OF(node, struct mapping, member) : NULL)

struct allocation *allocation_at(const char *memory) {
  struct allocation *allocation = (struct allocation *)tree_at_or_below(&allocations, memory);
  return allocation && lies_in(memory, allocation->memory, allocation->size) ? allocation : NULL;
}

static int granule_bits_for(const char *memory, size_t size) {
  return __builtin_ctzl((uintptr_t)memory | size | 1 << MAX_GRANULE_BITS);
}

static void set_granule(struct allocation *allocation, int bits) {
  allocation->granule_bits = bits;
  allocation->granule = (size_t)1 << bits;
  allocation->shadow_scale = sizeof(struct cell) >> bits;
  allocation->cells = allocate_record((allocation->size >> bits) * sizeof *allocation->cells);
}

void checker_allocated(enum memory_kind kind, char *memory, size_t size) {
  checker_enter();
  struct allocation *allocation = free_allocations ? free_allocations : allocate_record(sizeof *allocation);
  free_allocations = allocation->next_free;
  *allocation = (struct allocation){.memory = memory, .size = size, .kind = kind};
  tree_insert(&allocations, &allocation->node, memory);
  if (kind != PRIVATE_MEMORY) {
    set_granule(allocation, granule_bits_for(memory, size));
    watch(memory, size, 1);
    loss_clear(memory, size);
  }
  checker_leave();
}

void checker_allow(char *host, size_t size) {
  checker_enter();
  if (!allocation_at(host))
    checker_allocated(PRIVATE_MEMORY, host, size);
  checker_leave();
}

struct cell *cells_of(struct allocation *allocation, const char *memory, size_t size) {
  int bits = granule_bits_for(memory, size);
  if (bits < allocation->granule_bits) {
    struct cell *coarse = allocation->cells;
    int split = allocation->granule_bits - bits;
    set_granule(allocation, bits);
    for (size_t i = 0; i < allocation->size >> bits; i++)
      if (coarse[i >> split].write || coarse[i >> split].read)
        allocation->cells[i] = coarse[i >> split];
    free(coarse);
  }
  return &allocation->cells[(size_t)(memory - allocation->memory) >> allocation->granule_bits];
}

struct mapping *mapping_before(const char *memory) {
  struct node *node = tree_at_or_below(&mappings_by_memory, memory);
  return MAPPING_OF(node, by_memory);
}

struct mapping *mapping_at(struct allocation *allocation, const char *memory) {
  struct mapping *mapping = allocation->last_mapping;
  if (!mapping || !lies_in(memory, mapping->memory, mapping->size)) {
    mapping = mapping_before(memory);
    if (!mapping || !lies_in(memory, mapping->memory, mapping->size))
      return NULL;
  }
  allocation->last_mapping = mapping;
  return mapping;
}

struct mapping *mapping_with_base(const char *base) {
  struct node *node = tree_find(&mappings_by_base, base);
  return MAPPING_OF(node, by_base);
}

static struct mapping *first_mapping(int device, const char *host, const char *end) {
  if (host >= end)
    return NULL;
  struct node *node = tree_at_or_below(&mappings_by_host[device], host);
  struct mapping *mapping = MAPPING_OF(node, by_host);
  if (mapping && lies_in(host, mapping->host, mapping->size))
    return mapping;
  node = tree_at_or_above(&mappings_by_host[device], host);
  return node && node->key < end ? MAPPING_OF(node, by_host) : NULL;
}

struct mapping *mapping_next(struct mapping *mapping, const char *host, size_t size) {
  int device = mapping ? mapping->device->number : 0;
  mapping = first_mapping(device, mapping ? mapping->host + mapping->size : host, host + size);
  for (device++; !mapping && device < CHECKED_DEVICES; device++)
    mapping = first_mapping(device, host, host + size);
  return mapping;
}

/* Changes the cells of a range that are in one state to another. */
static void replace_state(struct allocation *allocation, const char *memory, size_t size, enum cell_state from,
                          enum cell_state to) {
  const char *at;
  FOR_EACH_CELL(cell, at, allocation, memory, size) {
    if (state_of(cell) == from)
      set_state(cell, to);
  }
}

/* Whether the pages of a host range exist. They need not, for data that is only created on the device. */
static bool is_backed(const char *host, size_t size) {
  size_t offset = (uintptr_t)host % (size_t)sysconf(_SC_PAGESIZE);
  return msync((char *)host - offset, size + offset, MS_ASYNC) == 0;
}

void checker_mapped(const struct action *action, const struct span *span, const struct entry *entry) {
  checker_enter();
  struct allocation *allocation = allocation_at(entry->memory);
  if (!allocation || !allocation->cells ||
      !lies_in(entry->memory + entry->size - 1, allocation->memory, allocation->size)) {
    checker_leave();
    return;
  }
  location_t directive = directive_location(action->site);
  struct mapping *mapping = allocate_record(sizeof *mapping);
  *mapping = (struct mapping){
      .device = entry->device,
      .allocation = allocation,
      .host = entry->host,
      .memory = entry->memory,
      .size = entry->size,
      .label = label_of_span(span, directive),
      .is_from_map_data = !entry->block,
      .is_captured = span->flags & ACCGO_CAPTURE,
  };
  tree_insert(&mappings_by_host[entry->device->number], &mapping->by_host, entry->host);
  tree_insert(&mappings_by_memory, &mapping->by_memory, entry->memory);
  tree_insert(&mappings_by_base, &mapping->by_base, entry_translate(entry, span->base));
  bool has_host_bytes = span->flags & ACCGO_UNCERTAIN ? readable_bytes(entry->host, entry->size) == entry->size
                                                      : span->flags & ACCGO_TO || is_backed(entry->host, entry->size);
  watch(entry->host, entry->size, 1);
  if (has_host_bytes)
    mapping->host_snapshot = memcpy(allocate_aligned(entry->size, 1), entry->host, entry->size);
  if (!entry->block) {
    replace_state(allocation, entry->memory, entry->size, DEVICE_NEWER, IN_SYNC);
  } else if (entry->size != allocation->size) {
    if (entry->block->users == 1)
      replace_state(allocation, allocation->memory, allocation->size, UNWRITTEN, UNMAPPED);
    replace_state(allocation, entry->memory, entry->size, UNMAPPED, UNWRITTEN);
  }
  if (span->is_moved)
    replace_state(allocation, entry->memory, entry->size, UNWRITTEN, IN_SYNC);
  checker_leave();
}

void checker_pointer_kept(const char *memory) {
  checker_enter();
  struct allocation *allocation = allocation_at(memory);
  struct mapping *mapping = allocation && allocation->cells ? mapping_at(allocation, memory) : NULL;
  if (mapping) {
    mapping_detect_host_writes(mapping, mapping_to_host(mapping, memory), sizeof(void *));
    replace_state(allocation, memory, sizeof(void *), HOST_NEWER, IN_SYNC);
  }
  checker_leave();
}

/* Records as lost the values that only the device has. */
static void discard_newer(struct mapping *mapping, location_t directive) {
  struct loss loss = {mapping->label, DISCARDED, .directive = directive};
  const char *at;
  mapping_detect_host_writes(mapping, mapping->host, mapping->size);
  FOR_EACH_CELL(cell, at, mapping->allocation, mapping->memory, mapping->size) {
    if (state_of(cell) != DEVICE_NEWER)
      continue;
    char *host = mapping_to_host(mapping, at);
    loss.writer = location_in(cell->write);
    if (sides_agree(mapping, at))
      loss_clear(host, mapping->allocation->granule);
    else
      loss_add(host, mapping->allocation->granule, host, &loss);
  }
}

static void remove_mapping(struct mapping *mapping) {
  tree_remove(&mappings_by_host[mapping->device->number], &mapping->by_host);
  tree_remove(&mappings_by_memory, &mapping->by_memory);
  tree_remove(&mappings_by_base, &mapping->by_base);
  for (struct mapping **link = &escaped_mappings; mapping->scans_left > 0; link = &(*link)->next_escaped) {
    if (*link == mapping) {
      *link = mapping->next_escaped;
      break;
    }
  }
  watch(mapping->host, mapping->size, -1);
  mapping->allocation->last_mapping = NULL;
  free(mapping->host_snapshot);
  free(mapping);
}

/* Resets the cells of device memory that stays allocated after it is unmapped. */
static void reset_cells(struct mapping *mapping) {
  const char *at;
  FOR_EACH_CELL(cell, at, mapping->allocation, mapping->memory, mapping->size) {
    if (!mapping->is_from_map_data)
      *cell = (struct cell){.write = UNMAPPED};
    else if (state_of(cell) != UNWRITTEN)
      set_state(cell, IN_SYNC);
  }
}

void checker_unmapped(const struct action *action, const struct entry *entry) {
  checker_enter();
  struct mapping *mapping = first_mapping(entry->device->number, entry->host, entry->host + 1);
  if (mapping) {
    if (!mapping->is_from_map_data)
      mapping->allocation->unmapped_at = directive_location(action->site);
    if (mapping->host_snapshot && !mapping->is_from_map_data)
      discard_newer(mapping, directive_location(action->site));
    if (mapping->is_from_map_data || mapping->size != mapping->allocation->size)
      reset_cells(mapping);
    remove_mapping(mapping);
  }
  checker_leave();
}

/* A ring of the latest releases. */
static struct release {
  const char *memory;
  size_t size;
  location_t location;
} releases[256];
static size_t release_count;

static void record_release(const struct allocation *allocation) {
  location_t location = allocation->unmapped_at;
  if (!location && last_call) /* which is then that of acc_free */
    location = site_location(last_call);
  releases[release_count++ % COUNT_OF(releases)] = (struct release){allocation->memory, allocation->size, location};
}

location_t releaser_of(const char *memory) {
  for (size_t age = 1; age <= MINIMUM(release_count, COUNT_OF(releases)); age++) {
    const struct release *release = &releases[(release_count - age) % COUNT_OF(releases)];
    if (lies_in(memory, release->memory, release->size))
      return release->location;
  }
  return NOWHERE;
}

void checker_released(const char *memory) {
  checker_enter();
  struct allocation *allocation = (struct allocation *)tree_find(&allocations, memory);
  if (allocation) {
    /* Memory from acc_malloc may be freed before acc_unmap_data. */
    const char *last = allocation->memory + allocation->size - 1;
    for (struct mapping *mapping = mapping_before(last); mapping && mapping->allocation == allocation;
         mapping = mapping_before(last))
      remove_mapping(mapping);
    if (allocation->kind == DEVICE_MEMORY)
      record_release(allocation);
    tree_remove(&allocations, &allocation->node);
    if (allocation->cells)
      watch(allocation->memory, allocation->size, -1);
    free(allocation->cells);
    *allocation = (struct allocation){.next_free = free_allocations};
    free_allocations = allocation;
  }
  checker_leave();
}

bool is_unwritten(const struct allocation *allocation, const struct cell *cell, const char *memory) {
  static const uint16_t poison[] = {0x7fff, 0x7fff, 0x7fff, 0x7fff, 0x7fff};
  return state_of(cell) == UNWRITTEN &&
         memcmp(memory, (const char *)poison + (uintptr_t)memory % 2, allocation->granule) == 0;
}

bool sides_agree(const struct mapping *mapping, const char *memory) {
  if (memcmp(memory, mapping_to_host(mapping, memory), mapping->allocation->granule) == 0)
    return true;
  /* The values differ, but may be the host and device addresses of one thing. */
  const char *word = memory - (uintptr_t)memory % sizeof(void *);
  const char *on_device, *on_host;
  if (word < mapping->memory || word + sizeof(void *) > mapping->memory + mapping->size)
    return false;
  memcpy(&on_device, word, sizeof on_device);
  memcpy(&on_host, mapping_to_host(mapping, word), sizeof on_host);
  /* The host has no equal of a pointer to what acc_malloc gave, or to a copy that has gone. */
  struct allocation *allocation = allocation_at(on_device);
  if (allocation ? allocation->kind == DEVICE_MEMORY && !mapping_at(allocation, on_device) : releaser_of(on_device))
    return true;
  const struct mapping *target = mapping_with_base(on_device);
  target = target ? target : mapping_before(on_device);
  return target && (uintptr_t)on_device - (uintptr_t)on_host == (uintptr_t)target->memory - (uintptr_t)target->host;
}

bool mapping_has_newer(const struct mapping *mapping, enum cell_state state, timestamp_t until) {
  const struct allocation *allocation = mapping->allocation;
  for (const char *at = mapping->memory; at < mapping->memory + mapping->size; at += allocation->granule) {
    const struct cell *cell = &allocation->cells[(size_t)(at - allocation->memory) >> allocation->granule_bits];
    if (state_of(cell) == state && cell->write < until && at + allocation->granule <= mapping->memory + mapping->size &&
        !sides_agree(mapping, at))
      return true;
  }
  return false;
}

static void note_host_write(struct cell *cell, location_t writer) {
  timestamp_t time = cell->write / TIMESTAMP_TICK * TIMESTAMP_TICK;
  cell->write = time | tag_of(writer) | (state_of(cell) == UNWRITTEN ? UNWRITTEN : HOST_NEWER);
}

void mapping_record_host_write(struct mapping *mapping, const char *host, size_t size, location_t writer) {
  const char *at, *memory = mapping_to_device(mapping, host);
  FOR_EACH_CELL(cell, at, mapping->allocation, memory, size) {
    note_host_write(cell, writer);
  }
  mapping->last_host_writer = writer;
  const struct call *call =
      is_in_same_function(writer, mapping->label.directive) ? NULL : call_from(mapping->label.directive);
  mapping->writing_call = call ? *call : (struct call){0};
  mapping->host_wrote_at = tick();
}

void mapping_detect_host_writes(struct mapping *mapping, const char *host, size_t size) {
  const char *at, *memory = mapping_to_device(mapping, host);
  if (!mapping->host_snapshot || memcmp(host, mapping->host_snapshot + (host - mapping->host), size) == 0)
    return;
  FOR_EACH_CELL(cell, at, mapping->allocation, memory, size) {
    size_t offset = (size_t)(at - mapping->memory), granule = mapping->allocation->granule;
    bool is_known = state_of(cell) == HOST_NEWER || state_of(cell) == UNWRITTEN;
    if (!is_known && memcmp(mapping->host + offset, mapping->host_snapshot + offset, granule) != 0) {
      note_host_write(cell, mapping->escaped_to);
      mapping->last_host_writer = NOWHERE;
      mapping->host_wrote_at = tick();
    }
  }
  memcpy(mapping->host_snapshot + (host - mapping->host), host, size);
}

void mapping_record_escape(struct mapping *mapping, const char *escaped_pointer, location_t escaped_to) {
  /* Changes near the previous call's pointer are attributed to that call. Any others will be to this one. */
  if (mapping->escaped_pointer && mapping->escaped_to != escaped_to)
    mapping_detect_host_writes(mapping, mapping->escaped_pointer,
                               MINIMUM((size_t)(mapping->host + mapping->size - mapping->escaped_pointer), NEAR_BYTES));
  mapping->escaped_pointer = escaped_pointer;
  if (mapping->scans_left == 0) {
    mapping->next_escaped = escaped_mappings;
    escaped_mappings = mapping;
  }
  mapping->scans_left = SCANS_AFTER_ESCAPE;
  mapping->escaped_to = escaped_to;
}

void scan_escaped_mappings(void) {
  struct mapping **link = &escaped_mappings;
  while (*link) {
    struct mapping *mapping = *link;
    mapping_detect_host_writes(mapping, mapping->host, mapping->size);
    mapping->scans_left--;
    if (mapping->scans_left == 0)
      *link = mapping->next_escaped;
    else
      link = &mapping->next_escaped;
  }
}
