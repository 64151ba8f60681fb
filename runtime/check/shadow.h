/* Shadow memory: the state of each element of device memory, and the host memory that it is a copy of. */
#ifndef ACCGO_CHECK_SHADOW_H
#define ACCGO_CHECK_SHADOW_H

#include "calls.h"

#include <string.h>

enum cell_state {
  UNWRITTEN, /* on the device */
  IN_SYNC,
  DEVICE_NEWER,
  HOST_NEWER,
  TAINTED,  /* uploaded from host memory whose value was already wrong: see struct loss */
  UNMAPPED, /* a member that was left out of its struct */
};

/* The shadow of one granule of device memory. */
struct cell {
  /* The time of the last write on the device, the location of the last write on either side, and the cell's state. */
  timestamp_t write;
  /* The last read, unless an earlier one is still concurrent. */
  timestamp_t read;
};

static inline enum cell_state state_of(const struct cell *cell) {
  return (enum cell_state)(cell->write & TIMESTAMP_STATE);
}

/* Whether a region that reads the cell gets the newest value. */
static inline bool is_valid_on_device(const struct cell *cell) {
  return state_of(cell) == IN_SYNC || state_of(cell) == DEVICE_NEWER;
}

static inline void set_state(struct cell *cell, enum cell_state state) {
  cell->write = (cell->write & ~(timestamp_t)TIMESTAMP_STATE) | state;
}

/* Memory that regions may use. Sites cache pointers to these records, so a released one is never freed: it gets size 0
 * and waits for reuse. */
struct allocation {
  struct node node;
  char *memory;
  size_t size;
  /* The bytes that a cell stands for: the largest power of two, up to 8, that no access has split. */
  size_t granule;
  int granule_bits;
  size_t shadow_scale; /* bytes of cells for each byte of memory */
  struct cell *cells;  /* null for private memory */
  enum memory_kind kind;
  location_t unmapped_at; /* the directive that last removed a mapping from it */
  struct mapping *last_mapping;
  struct allocation *next_free;
};

/* The checker's record of an entry of the present table. by_base is keyed by the device address of index 0. */
struct mapping {
  struct node by_host, by_memory, by_base;
  const struct device *device;
  struct allocation *allocation;
  char *host, *memory;
  size_t size;
  struct label label;
  /* The host's values when the checker last looked, to notice writes by code that is not instrumented. It is null if
   * the host memory is gone. */
  char *host_snapshot;
  timestamp_t host_wrote_at; /* the time of the last write to any of the host memory, or later */
  /* Where that write was, or NOWHERE if it was not seen as it happened; and the call that led to it from the function
   * that mapped the data, whose site is null if there was none. */
  location_t last_host_writer;
  struct call writing_call;
  bool is_from_map_data;
  bool is_captured; /* so the host is expected to move on without the device */
  /* The last call that a pointer to the host memory escaped to, and that pointer. The function may not be instrumented,
   * so the memory is scanned for changes before each of the next few launches. */
  location_t escaped_to;
  const char *escaped_pointer;
  int scans_left;
  struct mapping *next_escaped;
};

static inline char *mapping_to_host(const struct mapping *mapping, const char *memory) {
  return mapping->host + (memory - mapping->memory);
}

static inline char *mapping_to_device(const struct mapping *mapping, const char *host) {
  return mapping->memory + (host - mapping->host);
}

static inline bool lies_in(const char *address, const char *start, size_t size) {
  return (uintptr_t)address - (uintptr_t)start < size;
}

/* With a constant size, memcpy is inlined. */
static inline void copy_granule(char *to, const char *from, size_t granule) {
  if (granule == 8)
    memcpy(to, from, 8);
  else if (granule == 4)
    memcpy(to, from, 4);
  else
    memcpy(to, from, granule);
}

/* These return null if there is none. */
struct allocation *allocation_at(const char *memory);
struct mapping *mapping_at(struct allocation *allocation, const char *memory);
/* The mapping whose index 0 is at a device address. */
struct mapping *mapping_with_base(const char *base);
/* The mapping that begins last before a device address. */
struct mapping *mapping_before(const char *memory);
/* Where the device memory at an address was released, if that was lately; else NOWHERE. */
location_t releaser_of(const char *memory);
/* The next mapping, on any device, that overlaps host memory. Given null, it returns the first. */
struct mapping *mapping_next(struct mapping *mapping, const char *host, size_t size);

#define FOR_EACH_MAPPING(each, host, size)                                                                             \
  for (struct mapping * (each) = NULL; ((each) = mapping_next(each, host, size));)

/* The first cell of a range, after making the cells as fine as the range needs. */
struct cell *cells_of(struct allocation *allocation, const char *memory, size_t size);

/* Visits the cells of a range of device memory, with the variable at set to the address of each. */
#define FOR_EACH_CELL(each, at, allocation, memory, size)                                                              \
  for (struct cell * (each) = ((at) = (memory), cells_of(allocation, memory, size)); (at) < (memory) + (size);         \
       (each)++, (at) += (allocation)->granule)

/* Whether nothing at all has written the cell, instrumented or not. */
bool is_unwritten(const struct allocation *allocation, const struct cell *cell, const char *memory);

/* Whether the two sides of a cell hold one value, or pointers to one thing. */
bool sides_agree(const struct mapping *mapping, const char *memory);

/* Whether the two sides differ in any cell that has a state, and that the device did not write after a time. */
bool mapping_has_newer(const struct mapping *mapping, enum cell_state state, timestamp_t until);

/* Each of these takes host memory within the mapping. */
void mapping_record_host_write(struct mapping *mapping, const char *host, size_t size, location_t writer);
/* Finds writes by code that is not instrumented, by comparing the host memory with its snapshot. */
void mapping_detect_host_writes(struct mapping *mapping, const char *host, size_t size);

/* Records that a function got a pointer to the host memory. It may write there now or, like MPI_Irecv, later. */
void mapping_record_escape(struct mapping *mapping, const char *escaped_pointer, location_t escaped_to);
/* Looks for such writes. It is called before each launch. */
void scan_escaped_mappings(void);

#endif
