/* Accesses by regions. */
#include "../core/needs.h"
#include "../core/readable.h"
#include "access.h"
#include "stores.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

const char *region_stack;

static void name_by_mapping(struct access_info *info, const struct mapping *mapping, const char *memory,
                            const struct access *access) {
  info->label = mapping->label;
  info->element = mapping_to_host(mapping, memory);
  if (mapping->label.leak && access->site) {
    /* The clause named the memory's earlier owner. */
    info->label = label_of_site(access->site, mapping_to_host(mapping, access->base));
    info->label.leak = mapping->label.leak;
  }
}

struct access_info describe_access(struct allocation *allocation, const char *memory, const struct access *access) {
  struct access_info info = {location_in(access->tag), access->is_write, true, .element = memory, .size = access->size};
  const struct mapping *mapping = allocation ? mapping_at(allocation, memory) : NULL;
  if (mapping) {
    name_by_mapping(&info, mapping, memory, access);
  } else if (access->site) {
    info.label = label_of_site(access->site, access->base);
  } else {
    info.label = (struct label){.name = locations[info.location].name, .base = access->base};
  }
  return info;
}

static bool is_in_gang_loop(void) {
  for (const struct loop_level *level = timeline.top; level > timeline.levels; level--)
    if (level->site->flags & CHECK_GANG_LOOP)
      return true;
  return false;
}

enum relation {
  ORDERED,
  CONCURRENT, /* but with no conflict, or with one that has been reported */
  RACING,
};

/* How an access stands to an earlier one. It reports a missing wait itself. */
static enum relation relate(struct allocation *allocation, const char *memory, const struct access *access,
                            timestamp_t other, bool other_writes) {
  const struct loop_level *level = concurrent_level(other);
  const struct async_operation *operation = level == timeline.levels ? unfinished_at(other) : NULL;
  if (!level || (level == timeline.levels && !operation))
    return ORDERED;
  bool both_read = !access->is_write && !other_writes;
  bool both_atomic = other & access->tag & TIMESTAMP_ATOMIC;
  if (both_read || both_atomic)
    return CONCURRENT;
  location_t location = location_in(other);
  if (operation) {
    /* Two queues may both upload the same data. */
    bool both_upload = access->is_write && other_writes && !access->site && locations[location].directive;
    if (!both_upload) {
      struct access_info info = describe_access(allocation, memory, access);
      fault_unfinished(&info, operation, location, other_writes);
    }
    return CONCURRENT;
  }
  /* Outside a gang loop, every gang may make the same store. It is a race only if one gang reads another's. */
  bool is_redundant_store = level->site->flags & CHECK_GANGS && access->is_write && !is_in_gang_loop();
  return is_redundant_store && (!other_writes || location == location_in(access->tag)) ? ORDERED : RACING;
}

static void report_race(struct allocation *allocation, const char *memory, const struct access *access,
                        timestamp_t other, enum conflict conflict) {
  struct access_info info = describe_access(allocation, memory, access);
  fault_race(&info, other, conflict, concurrent_level(other)->site);
}

static void on_store_differs(const struct store *store, const struct access *access) {
  report_race(store->owner, store->address, access, store->cell->write, WITH_WRITE);
  store->cell->write = timeline.now | access->tag | state_of(store->cell);
}

void check_and_record_recent(struct allocation *allocation, struct cell *cell, const char *memory,
                             const struct access *access) {
  timestamp_t timestamp = timeline.now | access->tag;
  enum relation to_write = relate(allocation, memory, access, cell->write, true);
  enum relation to_read = relate(allocation, memory, access, cell->read, false);
  if (to_write == RACING && to_read != RACING && access->is_before_store) {
    defer_store((struct store){on_store_differs, allocation, cell, memory, allocation->granule}, access);
    return;
  }
  if (to_write == RACING)
    report_race(allocation, memory, access, cell->write, to_read == RACING ? WITH_BOTH : WITH_WRITE);
  else if (to_read == RACING)
    report_race(allocation, memory, access, cell->read, WITH_READ);
  if (!access->is_write) {
    if (to_read == ORDERED || cell->read & ~timestamp & TIMESTAMP_ATOMIC)
      cell->read = timestamp;
  } else if (to_write == ORDERED || !(cell->write & timestamp & TIMESTAMP_ATOMIC)) {
    cell->write = timestamp | state_of(cell);
  }
}

static timestamp_t last_host_write(const struct mapping *mapping, const struct cell *cell) {
  location_t writer = location_in(cell->write);
  if (!mapping)
    return tag_of(writer);
  return mapping->host_wrote_at | tag_of(writer ? writer : declared_variable_writer(mapping->host));
}

/* A region reads a cell that is HOST_NEWER or TAINTED. */
static void read_old_value(struct allocation *allocation, struct cell *cell, char *memory,
                           const struct access *access) {
  struct access_info info = describe_access(allocation, memory, access);
  const struct mapping *mapping = mapping_at(allocation, memory);
  if (!mapping || !mapping->host_snapshot)
    return;
  char *host = mapping_to_host(mapping, memory);
  if (state_of(cell) == TAINTED) {
    struct lost_run run = loss_find(host, host + allocation->granule);
    if (run.loss)
      fault_lost(&info, run.loss);
  } else if (sides_agree(mapping, memory)) {
    set_state(cell, IN_SYNC);
    refresh_snapshot(allocation, memory);
  } else if (!mapping->is_captured) {
    fault_stale(&info, last_host_write(mapping, cell));
  }
}

static void read_unwritten(struct allocation *allocation, char *memory, const struct access *access) {
  struct access_info info = describe_access(allocation, memory, access);
  const struct mapping *mapping = mapping_at(allocation, memory);
  char *host = mapping && mapping->host_snapshot ? mapping_to_host(mapping, memory) : NULL;
  const struct loss *loss = host ? loss_find(host, host + 1).loss : NULL;
  if (loss && loss->kind == UNDEFINED)
    fault_lost(&info, loss);
  else
    fault_unwritten(&info, last_host_write(mapping, cells_of(allocation, memory, allocation->granule)));
}

static void report_unmapped(struct allocation *allocation, const char *memory, const struct access *access) {
  struct access_info info = describe_access(NULL, memory, access);
  const struct mapping *sibling = mapping_before(allocation->memory + allocation->size - 1);
  if (sibling && sibling->allocation == allocation)
    info.label.directive = sibling->label.directive;
  fault_unmapped_member(&info);
}

void on_device_access(struct allocation *allocation, char *memory, const struct access *access) {
  /* Less than a word that was never written may be padding. */
  size_t enough = access->flags & CHECK_AGGREGATE ? access->size : MINIMUM(access->size, 8);
  size_t unwritten = 0;
  char *at;
  FOR_EACH_CELL(cell, at, allocation, memory, access->size) {
    enum cell_state state = state_of(cell);
    if (state == UNMAPPED) {
      if (!(access->flags & CHECK_AGGREGATE))
        report_unmapped(allocation, at, access);
      continue;
    }
    if (!access->is_write && (state == HOST_NEWER || state == TAINTED))
      read_old_value(allocation, cell, at, access);
    bool counts = !access->is_write && !(access->flags & CHECK_BITS) && is_unwritten(allocation, cell, at);
    unwritten = counts ? unwritten + allocation->granule : 0;
    if (unwritten == enough)
      read_unwritten(allocation, at + allocation->granule - enough, access);
    if (!is_part_of_store(access, cell))
      check_and_record(allocation, cell, at, access);
    if (access->is_write && state != DEVICE_NEWER) {
      set_state(cell, DEVICE_NEWER);
      refresh_snapshot(allocation, at);
    }
  }
}

/* Zeroed memory that an invalid access is redirected to, so that the program can go on to its next fault. */
static void *dummy_memory(size_t size) {
  enum { MAX_INVALID_ACCESSES = 20000000, LARGEST = 1 << 30 };
  static char *memory;
  static size_t capacity, count;
  region_read_undefined = true;
  count++;
  if (count > MAX_INVALID_ACCESSES || size > LARGEST) {
    check_host_exit();
    fail(this_thread.running->site, acc_error_other, "the checker cannot go on after these invalid accesses");
  }
  if (size > capacity) {
    /* The old one is kept, since it may be the other side of a copy. */
    capacity = 2 * size;
    memory = allocate_aligned(capacity, FALSE_SHARING_RANGE);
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

/* Searches mapped memory for a host pointer's value, to tell where the region most likely loaded it from. */
static struct access_info find_holder(const char *pointer) {
  for (const struct mapping *mapping = mapping_before((char *)UINTPTR_MAX); mapping;
       mapping = mapping_before(mapping->memory - 1)) {
    const char *found = memmem(mapping->memory, mapping->size, &pointer, sizeof pointer);
    if (found)
      return (struct access_info){.label = mapping->label, .element = mapping_to_host(mapping, found)};
  }
  return (struct access_info){0};
}

/* The construct's name for the absent data at a host address. A routine may have another. */
static const char *absent_pointer_near(uintptr_t host) {
  const struct execution *execution = this_thread.running;
  const char *name = NULL;
  uintptr_t least = UINTPTR_MAX;
  for (size_t i = 0; i < execution->absent_count; i++) {
    uintptr_t pointer = (uintptr_t)execution->absent[i].host,
              distance = MAXIMUM(host, pointer) - MINIMUM(host, pointer);
    if (distance < least) {
      least = distance;
      name = execution->absent[i].name;
    }
  }
  return name;
}

/* Reports an access to an address that is not in device memory, according to what its base points at. */
static void report_wild_access(const char *address, const struct access *access) {
  const uintptr_t trap_bits = (uintptr_t)0xffff << 48, lowest = 1 << 16;
  struct access_info info = describe_access(NULL, address, access);
  const struct mapping *mapping = mapping_with_base(access->base);
  struct allocation *allocation = allocation_at(access->base);
  if (!mapping && allocation)
    mapping = mapping_at(allocation, access->base);
  if (mapping) {
    name_by_mapping(&info, mapping, address, access);
    fault_outside(&info, mapping->host, mapping->size);
  } else if (allocation) {
    fault_outside(&info, allocation->memory, allocation->size);
  } else if (((uintptr_t)access->base & trap_bits) == trap_bits) {
    fault_absent(&info, absent_pointer_near((uintptr_t)access->base & ~trap_bits));
  } else if ((uintptr_t)access->base < lowest || (uintptr_t)access->base & trap_bits) {
    fault_invalid(&info);
  } else if (!is_repeated_host_pointer(&info)) {
    struct access_info holder = find_holder(access->base);
    info.label.directive = holder.label.directive;
    mapping = mapping_next(NULL, address, 1);
    fault_host_pointer(&info, &holder, mapping ? &mapping->label : NULL);
  }
}

/* An index that is far enough out lands in another array. */
static bool has_left_its_array(struct allocation *allocation, const char *address, const char *base) {
  if (lies_in(base, allocation->memory, allocation->size))
    return false;
  const struct mapping *source = mapping_with_base(base), *target = mapping_at(allocation, address);
  return source && source->allocation != allocation && !(target && target->by_base.key == base);
}

struct allocation *find_allocation(struct check_site *site, const char *address, const char *base) {
  struct allocation *allocation = site->allocation;
  if (allocation && lies_in(address, allocation->memory, allocation->size) &&
      lies_in(base, allocation->memory, allocation->size))
    return allocation;
  allocation = allocation_at(address);
  if (!allocation || has_left_its_array(allocation, address, base))
    return NULL;
  if (!(site->flags & CHECK_BITS)) /* the fast path would record it as a read */
    site->allocation = allocation;
  return allocation;
}

__attribute__((noinline)) static void *check_slow_path(struct check_site *site, char *address, const char *base,
                                                       size_t size, bool is_write) {
  settle_stores();
  site_location(site);
  bool is_before_store = is_write && !(site->flags & CHECK_REDUCTION);
  struct access access = {site->tag, site->flags, is_write, site, base, size, is_before_store};
  const char *frame = __builtin_frame_address(0);
  if (size == 0)
    return address;
  bool is_private = on_local_access(address, &access);
  bool is_on_stack = lies_in(address, frame, (size_t)(region_stack - frame));
  if (is_private || is_on_stack)
    return address;
  struct allocation *allocation = find_allocation(site, address, base);
  if (!allocation && !is_write && is_constant_data(address))
    return address;
  if (!allocation && program_needs(ACCGO_UNIFIED) && readable_bytes(address, 1) == 1)
    return address;
  size_t room = allocation ? allocation->size - (size_t)(address - allocation->memory) : 0;
  if (size > room) {
    report_wild_access(address + room, &access);
    return dummy_memory(size);
  }
  if (allocation->cells)
    on_device_access(allocation, address, &access);
  return address;
}

/* Whether an access covers exactly one cell, in the allocation that its site has cached. */
static inline bool find_sole_cell(const struct check_site *site, const char *address, size_t size, struct cell **cell) {
  const struct allocation *allocation = site->allocation;
  if (UNLIKELY(!allocation))
    return false;
  size_t offset = (uintptr_t)address - (uintptr_t)allocation->memory;
  if (UNLIKELY(offset >= allocation->size || size != allocation->granule || offset & (size - 1)))
    return false;
  *cell = (struct cell *)((char *)allocation->cells + offset * allocation->shadow_scale);
  return true;
}

__attribute__((always_inline)) void *check_read(struct check_site *site, char *address, const char *base, size_t size) {
  struct cell *cell;
  if (UNLIKELY(!find_sole_cell(site, address, size, &cell) || !is_valid_on_device(cell) ||
               concurrent_level(cell->write)))
    return check_slow_path(site, address, base, size, false);
  const struct loop_level *level = concurrent_level(cell->read);
  if (!level)
    cell->read = timeline.now | site->tag;
  else if (UNLIKELY(level == timeline.levels || cell->read & TIMESTAMP_ATOMIC))
    return check_slow_path(site, address, base, size, false);
  return address;
}

__attribute__((always_inline)) void *check_write(struct check_site *site, char *address, const char *base,
                                                 size_t size) {
  struct cell *cell;
  if (UNLIKELY(!find_sole_cell(site, address, size, &cell) || state_of(cell) != DEVICE_NEWER ||
               concurrent_level(cell->write) || concurrent_level(cell->read)))
    return check_slow_path(site, address, base, size, true);
  cell->write = timeline.now | site->tag | DEVICE_NEWER;
  return address;
}

void on_access_from_region(struct check_site *site, char *address, size_t size, bool is_write) {
  settle_stores();
  struct allocation *allocation = allocation_at(address);
  if (allocation && allocation->cells && lies_in(address + size - 1, allocation->memory, allocation->size)) {
    timestamp_t tag = tag_of(site_location(site)) | (site->tag & TIMESTAMP_ATOMIC);
    struct access access = {tag, site->flags, is_write, site, allocation->memory, .size = size};
    on_device_access(allocation, address, &access);
  }
}

void check_heap(const char *old, char *memory, size_t size) {
  settle_stores();
  checker_released(old);
  if (memory)
    checker_allocated(PRIVATE_MEMORY, memory, size);
}

void check_implicit_reduction(struct check_site *site) { fault_implicit_reduction(site_location(site)); }
