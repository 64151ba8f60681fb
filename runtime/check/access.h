/* The checks of one access, which regions, transfers and the host have in common. */
#ifndef ACCGO_CHECK_ACCESS_H
#define ACCGO_CHECK_ACCESS_H

#include "faults.h"
#include "shadow.h"

/* An access that is to be checked. */
struct access {
  timestamp_t tag; /* its location and atomic bit, as a timestamp has them */
  int64_t flags;   /* of its site */
  bool is_write;
  /* For the name of memory that no clause maps. site may be null. */
  const struct check_site *site;
  const char *base;
  size_t size;
  bool is_before_store; /* memory still has the old value, and will have the new one by the next hook */
};

/* Describes an access to device memory for a report. */
struct access_info describe_access(struct allocation *allocation, const char *memory, const struct access *access);

/* The allocation that holds an address, which is cached in the site. It is null if there is none, or if the address has
 * run from the array at base into another. */
struct allocation *find_allocation(struct check_site *site, const char *address, const char *base);

/* Whether a read is only the first half of a store to a bit-field, which is then judged as any store is. That would not
 * do against another statement's store, which may be to another field. */
static inline bool is_part_of_store(const struct access *access, const struct cell *cell) {
  if (!(access->flags & CHECK_BITS))
    return false;
  return !concurrent_level(cell->write) || locations[location_in(cell->write)].line == access->site->line;
}

/* The slow path of check_and_record. */
void check_and_record_recent(struct allocation *allocation, struct cell *cell, const char *memory,
                             const struct access *access);

/* Checks a cell against concurrent accesses, and records the access. It leaves the state alone. */
static inline void check_and_record(struct allocation *allocation, struct cell *cell, const char *memory,
                                    const struct access *access) {
  if (cell->write >= timeline.horizon || cell->read >= timeline.horizon)
    check_and_record_recent(allocation, cell, memory, access);
  else if (access->is_write)
    cell->write = timeline.now | access->tag | state_of(cell);
  else
    cell->read = timeline.now | access->tag;
}

/* Saves the host's value of a cell as the device's becomes newer, so that a later host write shows as a change. */
static inline void refresh_snapshot(struct allocation *allocation, const char *memory) {
  struct mapping *mapping = mapping_at(allocation, memory);
  if (mapping && mapping->host_snapshot)
    copy_granule(mapping->host_snapshot + (memory - mapping->memory), mapping_to_host(mapping, memory),
                 allocation->granule);
}

/* All the checks of an access to device memory, which lies within the allocation. */
void on_device_access(struct allocation *allocation, char *memory, const struct access *access);

/* Returns false if the address is in no private variable that is being tracked. */
bool on_local_access(const char *address, const struct access *access);

/* All the checks of an access to host memory. */
void on_host_access(char *host, size_t size, bool is_write, location_t location);

/* Where the host last wrote a declared variable, which may be before it was mapped; or NOWHERE. */
location_t declared_variable_writer(const char *host);

/* The host memory of async transfers that may not have finished. check_in_flight reports one that conflicts with an
 * access, and returns whether there was one. */
bool check_in_flight(const char *host, size_t size, bool is_write, location_t location);
void add_in_flight(char *host, size_t size, bool is_write, const struct label *label);
void drop_finished_transfers(void);

/* The stack of the running region lies below this. */
extern const char *region_stack;

/* Checks an access by a function that was instrumented as host code, but that a region has called. */
void on_access_from_region(struct check_site *site, char *address, size_t size, bool is_write);

#endif
