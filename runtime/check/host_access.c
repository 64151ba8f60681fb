/* Accesses by the host. */
#include "access.h"
#include "objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* The host's side of an async transfer. */
static struct async_transfer {
  char *host;
  size_t size;
  bool is_write;
  timestamp_t time;
  struct label label;
} *transfers;
static size_t transfer_count, transfer_capacity;

void add_in_flight(char *host, size_t size, bool is_write, const struct label *label) {
  enum { RECENT = 32 };
  struct async_transfer transfer = {host, size, is_write, timeline.now, *label};
  /* A transfer that a loop repeats replaces the record of an earlier one that it is ordered after. */
  for (size_t i = transfer_count; i > 0 && i + RECENT > transfer_count; i--) {
    struct async_transfer *old = &transfers[i - 1];
    if (old->host == host && old->size == size && old->is_write == is_write && !unfinished_at(old->time)) {
      *old = transfer;
      return;
    }
  }
  if (transfer_count == transfer_capacity) {
    transfer_capacity = 2 * transfer_capacity + RECENT;
    struct async_transfer *larger = allocate_record(transfer_capacity * sizeof *larger);
    if (transfers)
      memcpy(larger, transfers, transfer_count * sizeof *larger);
    free(transfers);
    transfers = larger;
  }
  transfers[transfer_count++] = transfer;
  watch_in_flight(host, size, 1);
}

void drop_finished_transfers(void) {
  size_t kept = 0;
  for (size_t i = 0; i < transfer_count; i++) {
    if (transfers[i].size > 0 && unfinished_at(transfers[i].time))
      transfers[kept++] = transfers[i];
    else
      watch_in_flight(transfers[i].host, transfers[i].size, -1);
  }
  transfer_count = kept;
}

static bool overlaps_transfer(const struct async_transfer *transfer, const char *host, size_t size) {
  return transfer->host < host + size && host < transfer->host + transfer->size;
}

bool check_in_flight(const char *host, size_t size, bool is_write, location_t location) {
  if (!may_be_in_flight(host, size))
    return false;
  for (const struct async_transfer *transfer = transfers; transfer < transfers + transfer_count; transfer++) {
    if (!(is_write || transfer->is_write) || !overlaps_transfer(transfer, host, size))
      continue;
    const struct async_operation *operation = unfinished_at(transfer->time);
    if (operation) {
      struct access_info info = {location, is_write, false, transfer->label, MAXIMUM(host, transfer->host), size};
      if (!info.label.name)
        info.label.name = locations[location].name;
      fault_unfinished(&info, operation, NOWHERE, transfer->is_write);
      return true;
    }
  }
  return false;
}

/* Returns whether it found a fault. */
static bool read_mapped(struct mapping *mapping, char *host, size_t size, struct access_info *info) {
  char *at, *memory = mapping_to_device(mapping, host);
  FOR_EACH_CELL(cell, at, mapping->allocation, memory, size) {
    if (state_of(cell) != DEVICE_NEWER)
      continue;
    info->element = mapping_to_host(mapping, at);
    mapping_detect_host_writes(mapping, info->element, mapping->allocation->granule);
    if (state_of(cell) == DEVICE_NEWER && !sides_agree(mapping, at)) {
      info->label = mapping->label;
      fault_stale(info, cell->write);
      return true;
    }
  }
  return false;
}

static void read_losses(char *host, size_t size, struct access_info *info) {
  const char *end = host + size;
  for (struct lost_run run = loss_find(host, end); run.loss; run = loss_find(run.host + run.size, end)) {
    /* Less than a word that was never written may be padding. */
    if (run.loss->kind != UNDEFINED || run.size >= MINIMUM(size, 8)) {
      info->element = run.host;
      fault_lost(info, run.loss);
      return;
    }
  }
}

/* A declared variable is mapped only when a device is opened, which may be after a write to it. */
struct declared {
  struct node node;
  size_t size;
  location_t writer;
};
static struct tree declared_variables;

void checker_declared(char *host, size_t size) {
  checker_enter();
  /* Each file that includes a header declares its variables again. */
  if (!tree_find(&declared_variables, host)) {
    struct declared *declared = allocate_record(sizeof *declared);
    declared->size = size;
    tree_insert(&declared_variables, &declared->node, host);
    watch(host, size, 1);
  }
  checker_leave();
}

static struct declared *declared_at(const char *host) {
  struct declared *declared = (struct declared *)tree_at_or_below(&declared_variables, host);
  return declared && lies_in(host, declared->node.key, declared->size) ? declared : NULL;
}

location_t declared_variable_writer(const char *host) {
  return declared_at(host) ? declared_at(host)->writer : NOWHERE;
}

void on_host_access(char *host, size_t size, bool is_write, location_t location) {
  struct access_info info = {location, is_write, .size = size};
  bool is_reported = check_in_flight(host, size, is_write, location);
  FOR_EACH_MAPPING(mapping, host, size) {
    char *start = MAXIMUM(host, mapping->host);
    size_t part = (size_t)(MINIMUM(host + size, mapping->host + mapping->size) - start);
    if (mapping->host_snapshot && is_write)
      mapping_record_host_write(mapping, start, part, location);
    else if (mapping->host_snapshot && !is_reported)
      is_reported = read_mapped(mapping, start, part, &info);
  }
  if (!is_write) {
    if (!is_reported)
      read_losses(host, size, &info);
    return;
  }
  loss_clear(host, size);
  struct declared *declared = declared_at(host);
  if (declared)
    declared->writer = location;
}

static void on_managed_access(struct allocation *allocation, char *memory, size_t size, struct access_info *info) {
  char *at;
  FOR_EACH_CELL(cell, at, allocation, memory, size) {
    const struct async_operation *writer = unfinished_at(cell->write);
    const struct async_operation *reader = info->is_write ? unfinished_at(cell->read) : NULL;
    if (writer || reader)
      fault_unfinished(info, writer ? writer : reader, location_in(writer ? cell->write : cell->read), writer != NULL);
    if (info->is_write)
      set_state(cell, DEVICE_NEWER);
  }
}

static bool is_in_region(void) { return this_thread.running && this_thread.running->device->driver->kind == ACCGO_SIM; }

__attribute__((noinline)) static void on_watched_access(struct check_site *site, char *address, size_t size,
                                                        bool is_write) {
  int error = errno;
  checker_enter();
  struct allocation *allocation = allocation_at(address);
  if (is_in_region()) {
    on_access_from_region(site, address, size, is_write);
  } else if (allocation && allocation->cells) {
    struct access access = {tag_of(site_location(site)), 0, is_write, site, allocation->memory, .size = size};
    struct access_info info = describe_access(allocation, address, &access);
    info.on_device = false;
    if (allocation->kind == MANAGED_MEMORY)
      on_managed_access(allocation, address, MINIMUM(size, (size_t)(allocation->memory + allocation->size - address)),
                        &info);
    else
      fault_device_pointer(&info);
  } else {
    on_host_access(address, size, is_write, site_location(site));
  }
  checker_leave();
  errno = error;
}

static size_t size_of_access(const char *address, size_t size) {
  if (!address)
    return 0;
  if (size == SIZE_MAX)
    return strlen(address) + 1;
  return size > PTRDIFF_MAX ? 0 : size;
}

void check_host_read(struct check_site *site, char *address, size_t size) {
  /* A string is measured only if it is watched: one that is printed with a precision need have no terminator. */
  if (size == SIZE_MAX && !is_watched(address, 1))
    return;
  size = size_of_access(address, size);
  if (is_watched(address, size))
    on_watched_access(site, address, size, false);
}

void check_host_write(struct check_site *site, char *address, size_t size) {
  size = size_of_access(address, size);
  mark_filled(address, size, true);
  if (is_watched(address, size))
    on_watched_access(site, address, size, true);
}

/* Reports a mapping whose host memory ends, and keeps its name from the next owner of that memory. */
static void leak_mapping(struct mapping *mapping, location_t ended_at, bool is_variable) {
  if (!mapping->host_snapshot)
    return;
  struct leak *leak = allocate_record(sizeof *leak);
  *leak = (struct leak){mapping->label, ended_at};
  fault_freed(leak, mapping->host, is_variable);
  mapping->label = (struct label){.base = mapping->host, .leak = leak};
  free(mapping->host_snapshot);
  mapping->host_snapshot = NULL;
}

void check_host_begin(char *address, size_t size) {
  size = size_of_access(address, size);
  set_object_size(address, size);
  mark_filled(address, size, false);
  if (!is_watched(address, size))
    return;
  checker_enter();
  /* Memory also ends unseen: with a block, by a longjmp, or in code that is not instrumented. A mapping that starts
   * before this object may be merely too long. */
  FOR_EACH_MAPPING(mapping, address, size) {
    if (mapping->host >= address)
      leak_mapping(mapping, NOWHERE, true);
  }
  loss_clear(address, size);
  checker_leave();
}

void check_host_end(struct check_site *site, char *address, size_t size) {
  bool is_variable = !(site->flags & CHECK_HEAP);
  if (!address)
    size = 0;
  else if (size == SIZE_MAX)
    size = malloc_usable_size(address);
  set_object_size(address, 0);
  if (!is_variable)
    mark_filled(address, size, false);
  if (!is_watched(address, size))
    return;
  checker_enter();
  location_t location = site_location(site);
  FOR_EACH_MAPPING(mapping, address, size) {
    leak_mapping(mapping, location, is_variable);
  }
  if (!is_in_region() && check_in_flight(address, size, true, location)) {
    /* The next owner of the memory is not to blame. */
    for (struct async_transfer *transfer = transfers; transfer < transfers + transfer_count; transfer++)
      if (overlaps_transfer(transfer, address, size))
        transfer->time = 0;
  }
  loss_clear(address, size);
  checker_leave();
}

void check_host_call(struct check_site *site) {
  if (site->file)
    last_call = site;
}

void check_host_lend(struct check_site *site, char *address) {
  if (!is_watched(address, 1))
    return;
  checker_enter();
  FOR_EACH_MAPPING(mapping, address, 1) {
    mapping_record_escape(mapping, address, site_location(site));
  }
  checker_leave();
}

/* The size of an MPI datatype, or 0 if it has holes. MPI_Datatype is an int or a pointer, according to the library, and
 * both are passed in the same register. */
static size_t size_of_datatype(intptr_t type) {
  int (*get_size)(intptr_t, int *) = (int (*)(intptr_t, int *))dlsym(RTLD_DEFAULT, "PMPI_Type_size");
  int (*get_extent)(intptr_t, intptr_t *, intptr_t *) =
      (int (*)(intptr_t, intptr_t *, intptr_t *))dlsym(RTLD_DEFAULT, "PMPI_Type_get_extent");
  int size = 0;
  intptr_t lower = 0, extent = 0;
  if (!get_size || !get_extent || get_size(type, &size) != 0 || get_extent(type, &lower, &extent) != 0)
    return 0;
  return lower == 0 && extent == size ? (size_t)size : 0;
}

void check_host_send(struct check_site *site, char *address, int64_t count, intptr_t type, int64_t peer) {
  if (peer < 0 || count <= 0 || !is_watched(address, 1))
    return;
  checker_enter();
  /* Some libraries take device pointers. */
  if (!allocation_at(address))
    on_host_access(address, (size_t)count * size_of_datatype(type), false, site_location(site));
  checker_leave();
}
