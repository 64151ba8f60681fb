/* The checks of one access, which regions, transfers and the host have in common. */
#ifndef ACCGO_CHECK_ACCESS_H
#define ACCGO_CHECK_ACCESS_H

#include "areas.h"
#include "faults.h"

struct touch {
  stamp_t tag;
  int64_t flags;
  bool is_write;
  /* For the name of memory that no clause maps. site may be null. */
  const struct check_site *site;
  const char *base;
  size_t size;
};

/* Describes an access to device memory for a report. */
struct access device_access(struct area *area, const char *memory, const struct touch *touch);

/* The area of an address, unless that is not the one that base points into. The site keeps it. */
struct area *find_area(struct check_site *site, const char *address, const char *base);

void order_recent_access(struct area *area, struct cell *cell, const char *memory, const struct touch *touch);

/* Checks a cell against concurrent accesses, and records the access. It leaves the state alone. */
static inline void order_access(struct area *area, struct cell *cell, const char *memory, const struct touch *touch) {
  if (cell->write >= timeline.horizon || cell->read >= timeline.horizon)
    order_recent_access(area, cell, memory, touch);
  else if (touch->is_write)
    cell->write = timeline.now | touch->tag | state_of(cell);
  else
    cell->read = timeline.now | touch->tag;
}

/* Takes note of the host's value for a cell, as the device's becomes the newer. */
static inline void refresh_seen(struct area *area, const char *memory) {
  struct mirror *mirror = mirror_at(area, memory);
  if (mirror && mirror->seen)
    copy_grain(mirror->seen + (memory - mirror->memory), mirror_host(mirror, memory), area->grain);
}

/* All the checks of an access to device memory, which lies within the area. */
void touch_device(struct area *area, char *memory, const struct touch *touch);

/* Returns false if the address is in no private variable that is being tracked. */
bool touch_local(const char *address, const struct touch *touch);

/* All the checks of an access to host memory. */
void touch_host(char *host, size_t size, bool is_write, place_t place);

/* The last write to a declared variable, or NOWHERE. */
place_t early_writer(const char *host);

/* Returns whether an async transfer that conflicts with the access was reported. */
bool check_in_flight(const char *host, size_t size, bool is_write, place_t place);
void add_in_flight(char *host, size_t size, bool is_write, const struct label *label);
void drop_landed(void);

/* The stack of the running region lies below this. */
extern const char *region_stack;

/* The host's part in an access by a function that a region calls. */
void touch_from_region(struct check_site *site, char *address, size_t size, bool is_write);

#endif
