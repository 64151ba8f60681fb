/* Accesses by regions. */
#include "access.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

const char *region_stack;

struct access device_access(struct area *area, const char *memory, const struct touch *touch) {
  struct access access = {stamp_place(touch->tag), touch->is_write, true, .element = memory, .size = touch->size};
  const struct mirror *mirror = area ? mirror_at(area, memory) : NULL;
  if (mirror) {
    access.label = mirror->label;
    access.element = mirror_host(mirror, memory);
  } else if (touch->site) {
    access.label = label_of_site(touch->site, touch->base);
  } else {
    access.label = (struct label){.name = places[access.place].name, .base = touch->base};
  }
  return access;
}

static bool is_in_gang_loop(void) {
  for (const struct loop_level *level = timeline.top; level > timeline.levels; level--)
    if (level->site->flags & CHECK_GANG_LOOP)
      return true;
  return false;
}

/* Returns whether an earlier access is concurrent, and reports it if the two conflict. */
static bool weigh_earlier(struct area *area, const char *memory, const struct touch *touch, stamp_t other,
                          bool other_writes) {
  const struct loop_level *level = concurrent_level(other);
  const struct unfinished *operation = level == timeline.levels ? unfinished_at(other) : NULL;
  if (!level || (level == timeline.levels && !operation))
    return false;
  if ((!touch->is_write && !other_writes) || other & touch->tag & STAMP_ATOMIC)
    return true;
  place_t place = stamp_place(other);
  if (operation) {
    /* Two queues may both upload the same data. */
    if (!(touch->is_write && other_writes && !touch->site && places[place].directive)) {
      struct access access = device_access(area, memory, touch);
      fault_unfinished(&access, operation, place, other_writes);
    }
    return true;
  }
  /* Each gang may repeat a store for itself. What matters is whether one reads another's. */
  if (level->site->flags & CHECK_GANGS && touch->is_write && !is_in_gang_loop() &&
      (!other_writes || place == stamp_place(touch->tag)))
    return false;
  struct access access = device_access(area, memory, touch);
  fault_race(&access, other, other_writes, level->site);
  return true;
}

void order_recent_access(struct area *area, struct cell *cell, const char *memory, const struct touch *touch) {
  stamp_t stamp = timeline.now | touch->tag;
  bool meets_write = weigh_earlier(area, memory, touch, cell->write, true);
  bool meets_read = weigh_earlier(area, memory, touch, cell->read, false);
  if (!touch->is_write) {
    if (!meets_read || cell->read & ~stamp & STAMP_ATOMIC)
      cell->read = stamp;
  } else if (!meets_write || !(cell->write & stamp & STAMP_ATOMIC)) {
    cell->write = stamp | state_of(cell);
  }
}

static stamp_t last_host_write(const struct mirror *mirror, const struct cell *cell) {
  place_t writer = stamp_place(cell->write);
  if (!mirror)
    return tag_of(writer);
  return mirror->host_wrote_at | tag_of(writer ? writer : early_writer(mirror->host));
}

static void read_old_value(struct area *area, struct cell *cell, char *memory, const struct touch *touch) {
  struct access access = device_access(area, memory, touch);
  const struct mirror *mirror = mirror_at(area, memory);
  if (!mirror || !mirror->seen)
    return;
  char *host = mirror_host(mirror, memory);
  if (state_of(cell) == TAINTED) {
    struct lost_run run = loss_find(host, host + area->grain);
    if (run.loss)
      fault_lost(&access, run.loss);
  } else if (sides_agree(mirror, memory)) {
    set_state(cell, AGREED);
    refresh_seen(area, memory);
  } else {
    fault_stale(&access, last_host_write(mirror, cell));
  }
}

static void read_unwritten(struct area *area, char *memory, const struct touch *touch) {
  struct access access = device_access(area, memory, touch);
  const struct mirror *mirror = mirror_at(area, memory);
  char *host = mirror && mirror->seen ? mirror_host(mirror, memory) : NULL;
  const struct loss *loss = host ? loss_find(host, host + 1).loss : NULL;
  if (loss && loss->kind == GARBLED)
    fault_lost(&access, loss);
  else
    fault_unwritten(&access, last_host_write(mirror, cells_of(area, memory, area->grain)));
}

static void touch_unmapped(struct area *area, const char *memory, const struct touch *touch) {
  struct access access = device_access(NULL, memory, touch);
  const struct mirror *sibling = mirror_before(area->memory + area->size - 1);
  if (sibling && sibling->area == area)
    access.label.directive = sibling->label.directive;
  fault_unmapped_member(&access);
}

void touch_device(struct area *area, char *memory, const struct touch *touch) {
  /* Less than a word that was never written may be padding. */
  size_t enough = touch->flags & CHECK_AGGREGATE ? touch->size : MINIMUM(touch->size, 8);
  size_t unwritten = 0;
  char *at;
  FOR_EACH_CELL(cell, at, area, memory, touch->size) {
    enum cell_state state = state_of(cell);
    if (state == UNMAPPED) {
      if (!(touch->flags & CHECK_AGGREGATE))
        touch_unmapped(area, at, touch);
      continue;
    }
    if (!touch->is_write && (state == HOST_NEWER || state == TAINTED))
      read_old_value(area, cell, at, touch);
    bool counts = !touch->is_write && !(touch->flags & CHECK_BITS) && is_unwritten(area, cell, at);
    unwritten = counts ? unwritten + area->grain : 0;
    if (unwritten == enough)
      read_unwritten(area, at + area->grain - enough, touch);
    order_access(area, cell, at, touch);
    if (touch->is_write && state != DEVICE_NEWER) {
      set_state(cell, DEVICE_NEWER);
      refresh_seen(area, at);
    }
  }
}

/* Where an invalid access goes, so that the program can go on to its next fault. */
static void *harmless_memory(size_t size) {
  enum { MOST_INVALID_ACCESSES = 20000000, LARGEST = 1 << 30 };
  static char *memory;
  static size_t capacity, count;
  region_is_derailed = true;
  if (++count > MOST_INVALID_ACCESSES || size > LARGEST) {
    check_host_exit();
    abort();
  }
  if (size > capacity) {
    /* The old one is kept, since it may be the other side of a copy. */
    capacity = 2 * size;
    memory = allocate_aligned(capacity, SHARING_DISTANCE);
  }
  return memset(memory, 0, size);
}

struct constant_search {
  const char *address;
  size_t size;
};

static int find_constants(struct dl_phdr_info *library, size_t size, void *argument) {
  struct constant_search *search = argument;
  (void)size;
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    const char *start = (const char *)(library->dlpi_addr + segment->p_vaddr);
    bool is_constant = segment->p_type == PT_GNU_RELRO || (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
    if (is_constant && lies_in(search->address, start, segment->p_memsz)) {
      *search = (struct constant_search){start, segment->p_memsz};
      return 1;
    }
  }
  return 0;
}

/* A GPU has its own copies of the strings and tables that device code names. */
static bool is_constant_data(const char *address) {
  static struct constant_search last;
  if (lies_in(address, last.address, last.size))
    return true;
  struct constant_search search = {address, 0};
  if (!dl_iterate_phdr(find_constants, &search))
    return false;
  last = search;
  return true;
}

/* Where a region has most likely found a host pointer. */
static struct access find_holder(const char *pointer) {
  for (const struct mirror *mirror = mirror_before((char *)UINTPTR_MAX); mirror;
       mirror = mirror_before(mirror->memory - 1)) {
    const char *found = memmem(mirror->memory, mirror->size, &pointer, sizeof pointer);
    if (found)
      return (struct access){.label = mirror->label, .element = mirror_host(mirror, found)};
  }
  return (struct access){0};
}

static void report_stray(const char *address, const struct touch *touch) {
  const uintptr_t forbidden = (uintptr_t)0xffff << 48, lowest = 1 << 16;
  struct access access = device_access(NULL, address, touch);
  const struct mirror *mirror = mirror_from(touch->base);
  struct area *area = area_at(touch->base);
  if (!mirror && area)
    mirror = mirror_at(area, touch->base);
  if (mirror) {
    access.label = mirror->label;
    access.element = mirror_host(mirror, address);
    fault_outside(&access, mirror->host, mirror->size);
  } else if (area) {
    fault_outside(&access, area->memory, area->size);
  } else if (((uintptr_t)touch->base & forbidden) == forbidden) {
    fault_absent(&access);
  } else if ((uintptr_t)touch->base < lowest || (uintptr_t)touch->base & forbidden) {
    fault_invalid(&access);
  } else if (!places[access.place].reported_kind) {
    struct access holder = find_holder(touch->base);
    access.label.directive = holder.label.directive;
    mirror = mirror_next(NULL, address, 1);
    fault_host_pointer(&access, &holder, mirror ? &mirror->label : NULL);
  }
}

/* An index that is far enough out lands in another array. */
static bool has_left_its_array(struct area *area, const char *address, const char *base) {
  if (lies_in(base, area->memory, area->size))
    return false;
  const struct mirror *source = mirror_from(base), *target = mirror_at(area, address);
  return source && source->area != area && !(target && target->by_origin.key == base);
}

struct area *find_area(struct check_site *site, const char *address, const char *base) {
  struct area *area = site->area;
  if (area && lies_in(address, area->memory, area->size) && lies_in(base, area->memory, area->size))
    return area;
  area = area_at(address);
  if (!area || has_left_its_array(area, address, base))
    return NULL;
  return site->area = area;
}

__attribute__((noinline)) static void *touch_slowly(struct check_site *site, char *address, const char *base,
                                                    size_t size, bool is_write) {
  place_of_site(site);
  struct touch touch = {site->tag, site->flags, is_write, site, base, size};
  const char *frame = __builtin_frame_address(0);
  if (size == 0 || touch_local(address, &touch) || lies_in(address, frame, (size_t)(region_stack - frame)))
    return address;
  struct area *area = find_area(site, address, base);
  if (!area && !is_write && is_constant_data(address))
    return address;
  size_t room = area ? area->size - (size_t)(address - area->memory) : 0;
  if (size > room) {
    report_stray(address + room, &touch);
    return harmless_memory(size);
  }
  if (area->cells)
    touch_device(area, address, &touch);
  return address;
}

/* Whether an access covers exactly one cell, in the area that its site last met. */
static inline bool find_sole_cell(const struct check_site *site, const char *address, size_t size, struct cell **cell) {
  const struct area *area = site->area;
  if (UNLIKELY(!area))
    return false;
  size_t offset = (uintptr_t)address - (uintptr_t)area->memory;
  if (UNLIKELY(offset >= area->size || size != area->grain || offset & (size - 1)))
    return false;
  *cell = (struct cell *)((char *)area->cells + offset * area->spread);
  return true;
}

__attribute__((always_inline)) void *check_read(struct check_site *site, char *address, const char *base, size_t size) {
  struct cell *cell;
  if (UNLIKELY(!find_sole_cell(site, address, size, &cell) ||
               (state_of(cell) != AGREED && state_of(cell) != DEVICE_NEWER) || concurrent_level(cell->write)))
    return touch_slowly(site, address, base, size, false);
  const struct loop_level *level = concurrent_level(cell->read);
  if (!level)
    cell->read = timeline.now | site->tag;
  else if (UNLIKELY(level == timeline.levels || cell->read & STAMP_ATOMIC))
    return touch_slowly(site, address, base, size, false);
  return address;
}

__attribute__((always_inline)) void *check_write(struct check_site *site, char *address, const char *base,
                                                 size_t size) {
  struct cell *cell;
  if (UNLIKELY(!find_sole_cell(site, address, size, &cell) || state_of(cell) != DEVICE_NEWER ||
               concurrent_level(cell->write) || concurrent_level(cell->read)))
    return touch_slowly(site, address, base, size, true);
  cell->write = timeline.now | site->tag | DEVICE_NEWER;
  return address;
}

void touch_from_region(struct check_site *site, char *address, size_t size, bool is_write) {
  struct area *area = area_at(address);
  if (area && area->cells && lies_in(address + size - 1, area->memory, area->size)) {
    stamp_t tag = tag_of(place_of_site(site)) | (site->tag & STAMP_ATOMIC);
    touch_device(area, address, &(struct touch){tag, site->flags, is_write, site, area->memory, size});
  }
}

void check_heap(const char *old, char *memory, size_t size) {
  checker_released(old);
  if (memory)
    checker_allocated(PRIVATE_MEMORY, memory, size);
}

void check_implicit_reduction(struct check_site *site) { fault_implicit_reduction(place_of_site(site)); }
