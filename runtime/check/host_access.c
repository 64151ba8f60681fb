/* Accesses by the host. */
#include "access.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* The host's side of an async transfer. */
static struct flight {
  char *host;
  size_t size;
  bool is_write;
  stamp_t time;
  struct label label;
} *flights;
static size_t flight_count, flight_capacity;

void add_in_flight(char *host, size_t size, bool is_write, const struct label *label) {
  enum { RECENT = 32 };
  struct flight flight = {host, size, is_write, timeline.now, *label};
  /* A transfer that a loop repeats on one queue stands for its earlier ones. */
  for (size_t i = flight_count; i > 0 && i + RECENT > flight_count; i--) {
    struct flight *old = &flights[i - 1];
    if (old->host == host && old->size == size && old->is_write == is_write && !unfinished_at(old->time)) {
      *old = flight;
      return;
    }
  }
  if (flight_count == flight_capacity) {
    flight_capacity = 2 * flight_capacity + RECENT;
    struct flight *larger = allocate_record(flight_capacity * sizeof *larger);
    if (flights)
      memcpy(larger, flights, flight_count * sizeof *larger);
    free(flights);
    flights = larger;
  }
  flights[flight_count++] = flight;
  watch_in_flight(host, size, 1);
}

void drop_landed(void) {
  size_t kept = 0;
  for (size_t i = 0; i < flight_count; i++) {
    if (flights[i].size > 0 && unfinished_at(flights[i].time))
      flights[kept++] = flights[i];
    else
      watch_in_flight(flights[i].host, flights[i].size, -1);
  }
  flight_count = kept;
}

static bool overlaps_flight(const struct flight *flight, const char *host, size_t size) {
  return flight->host < host + size && host < flight->host + flight->size;
}

bool check_in_flight(const char *host, size_t size, bool is_write, place_t place) {
  if (!may_be_in_flight(host, size))
    return false;
  for (const struct flight *flight = flights; flight < flights + flight_count; flight++) {
    if (!(is_write || flight->is_write) || !overlaps_flight(flight, host, size))
      continue;
    const struct unfinished *operation = unfinished_at(flight->time);
    if (operation) {
      struct access access = {place, is_write, false, flight->label, MAXIMUM(host, flight->host), size};
      fault_unfinished(&access, operation, NOWHERE, flight->is_write);
      return true;
    }
  }
  return false;
}

/* Returns whether it found a fault. */
static bool read_mirrored(struct mirror *mirror, char *host, size_t size, struct access *access) {
  char *at, *memory = mirror_memory(mirror, host);
  FOR_EACH_CELL(cell, at, mirror->area, memory, size) {
    if (state_of(cell) != DEVICE_NEWER)
      continue;
    access->element = mirror_host(mirror, at);
    mirror_reconcile(mirror, access->element, mirror->area->grain);
    if (state_of(cell) == DEVICE_NEWER && !sides_agree(mirror, at)) {
      access->label = mirror->label;
      fault_stale(access, cell->write);
      return true;
    }
  }
  return false;
}

static void read_losses(char *host, size_t size, struct access *access) {
  for (struct lost_run run = {.host = host}; (run = loss_find(run.host + run.size, host + size)).loss;) {
    /* Less than a word that was never written may be padding. */
    if (run.loss->kind != GARBLED || run.size >= MINIMUM(size, 8)) {
      access->element = run.host;
      fault_lost(access, run.loss);
      return;
    }
  }
}

/* A declared variable is mapped only when a device is opened, which may be after a write to it. */
struct declared {
  struct node node;
  size_t size;
  place_t writer;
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

place_t early_writer(const char *host) { return declared_at(host) ? declared_at(host)->writer : NOWHERE; }

void touch_host(char *host, size_t size, bool is_write, place_t place) {
  struct access access = {place, is_write, .size = size};
  bool is_reported = check_in_flight(host, size, is_write, place);
  FOR_EACH_MIRROR(mirror, host, size) {
    char *start = MAXIMUM(host, mirror->host);
    size_t part = (size_t)(MINIMUM(host + size, mirror->host + mirror->size) - start);
    if (mirror->seen && is_write)
      mirror_host_wrote(mirror, start, part, place);
    else if (mirror->seen && !is_reported)
      is_reported = read_mirrored(mirror, start, part, &access);
  }
  if (!is_write) {
    if (!is_reported)
      read_losses(host, size, &access);
    return;
  }
  loss_clear(host, size);
  struct declared *declared = declared_at(host);
  if (declared)
    declared->writer = place;
}

static void touch_managed(struct area *area, char *memory, size_t size, struct access *access) {
  char *at;
  FOR_EACH_CELL(cell, at, area, memory, size) {
    const struct unfinished *writer = unfinished_at(cell->write);
    const struct unfinished *reader = access->is_write ? unfinished_at(cell->read) : NULL;
    if (writer || reader)
      fault_unfinished(access, writer ? writer : reader, stamp_place(writer ? cell->write : cell->read),
                       writer != NULL);
    if (access->is_write)
      set_state(cell, DEVICE_NEWER);
  }
}

static bool is_in_region(void) { return this_thread.running && this_thread.running->device->driver->kind == ACCGO_SIM; }

__attribute__((noinline)) static void touch_watched(struct check_site *site, char *address, size_t size,
                                                    bool is_write) {
  int error = errno;
  checker_enter();
  struct area *area = area_at(address);
  if (is_in_region()) {
    touch_from_region(site, address, size, is_write);
  } else if (area && area->cells) {
    struct touch touch = {tag_of(place_of_site(site)), 0, is_write, site, area->memory, size};
    struct access access = device_access(area, address, &touch);
    access.on_device = false;
    if (area->kind == MANAGED_MEMORY)
      touch_managed(area, address, MINIMUM(size, (size_t)(area->memory + area->size - address)), &access);
    else
      fault_device_pointer(&access);
  } else {
    touch_host(address, size, is_write, place_of_site(site));
  }
  checker_leave();
  errno = error;
}

static size_t size_of_access(const char *address, size_t size) {
  if (!address)
    return 0;
  return size == SIZE_MAX ? strlen(address) + 1 : size > PTRDIFF_MAX ? 0 : size;
}

void check_host_read(struct check_site *site, char *address, size_t size) {
  /* Where the string ends is not looked for before it matters: it may have a precision. */
  if (size == SIZE_MAX && !is_watched(address, 1))
    return;
  size = size_of_access(address, size);
  if (is_watched(address, size))
    touch_watched(site, address, size, false);
}

void check_host_write(struct check_site *site, char *address, size_t size) {
  size = size_of_access(address, size);
  mark_filled(address, size, true);
  if (is_watched(address, size))
    touch_watched(site, address, size, true);
}

void check_host_begin(char *address, size_t size) {
  size = size_of_access(address, size);
  mark_filled(address, size, false);
  if (!is_watched(address, size))
    return;
  checker_enter();
  loss_clear(address, size);
  checker_leave();
}

void check_host_end(struct check_site *site, char *address, size_t size) {
  bool is_variable = !(site->flags & CHECK_HEAP);
  size = !address ? 0 : size == SIZE_MAX ? malloc_usable_size(address) : size;
  if (!is_variable)
    mark_filled(address, size, false);
  if (!is_watched(address, size))
    return;
  checker_enter();
  place_t place = place_of_site(site);
  FOR_EACH_MIRROR(mirror, address, size) {
    if (mirror->seen)
      fault_freed(&(struct access){place, .label = mirror->label, .element = mirror->host}, is_variable);
    free(mirror->seen);
    mirror->seen = NULL;
  }
  if (!is_in_region() && check_in_flight(address, size, true, place)) {
    /* The next owner of the memory is not to blame. */
    for (struct flight *flight = flights; flight < flights + flight_count; flight++)
      if (overlaps_flight(flight, address, size))
        flight->time = 0;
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
  FOR_EACH_MIRROR(mirror, address, 1) {
    mirror_doubt(mirror, address, place_of_site(site));
  }
  checker_leave();
}

/* 0 for a datatype with holes. It is an int or a pointer, which travel in the same register. */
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
  if (!area_at(address))
    touch_host(address, (size_t)count * size_of_datatype(type), false, place_of_site(site));
  checker_leave();
}
