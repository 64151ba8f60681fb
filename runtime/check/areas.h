/* Device memory, the state of each of its elements, and the host memory that it mirrors. */
#ifndef ACCGO_CHECK_AREAS_H
#define ACCGO_CHECK_AREAS_H

#include "order.h"

#include <string.h>

enum cell_state {
  UNWRITTEN,
  AGREED,
  DEVICE_NEWER,
  HOST_NEWER,
  TAINTED,  /* uploaded from host memory that has a loss */
  UNMAPPED, /* a member that was left out of its struct */
};

struct cell {
  /* The time of the last write on the device, the place of the last on either side, the state. */
  stamp_t write;
  /* The last read, unless an earlier one is still concurrent. */
  stamp_t read;
};

static inline enum cell_state state_of(const struct cell *cell) { return (enum cell_state)(cell->write & STAMP_STATE); }

static inline void set_state(struct cell *cell, enum cell_state state) {
  cell->write = (cell->write & ~(stamp_t)STAMP_STATE) | state;
}

/* One allocation. Sites remember theirs, so a released one is kept, with no size, for reuse. */
struct area {
  struct node node;
  char *memory;
  size_t size;
  /* The bytes that a cell stands for: the largest power of two, up to 8, that no access has split.
   */
  size_t grain;
  int grain_bits;
  size_t spread;      /* bytes of cells for each byte of memory */
  struct cell *cells; /* null for private memory */
  enum memory_kind kind;
  struct mirror *last_mirror;
  struct area *next_free;
};

/* An entry of the present table. */
struct mirror {
  struct node by_host, by_memory, by_origin;
  const struct device *device;
  struct area *area;
  char *host, *memory;
  size_t size;
  struct label label;
  /* The host's values when the checker last looked, to notice writes by code that is not
   * instrumented. It is null if the host memory is gone. */
  char *seen;
  stamp_t host_wrote_at; /* the time of the last write to any of the host memory, or later */
  bool is_borrowed;      /* from acc_map_data */
  /* The last call that was given a pointer to the host memory, and that pointer. */
  place_t borrower;
  const char *lent;
  int launches_in_doubt;
  struct mirror *next_in_doubt;
};

static inline char *mirror_host(const struct mirror *mirror, const char *memory) {
  return mirror->host + (memory - mirror->memory);
}

static inline char *mirror_memory(const struct mirror *mirror, const char *host) {
  return mirror->memory + (host - mirror->host);
}

static inline bool lies_in(const char *address, const char *start, size_t size) {
  return (uintptr_t)address - (uintptr_t)start < size;
}

/* The sizes that are constants spare a call. */
static inline void copy_grain(char *to, const char *from, size_t grain) {
  if (grain == 8)
    memcpy(to, from, 8);
  else if (grain == 4)
    memcpy(to, from, 4);
  else
    memcpy(to, from, grain);
}

/* These return null if there is none. */
struct area *area_at(const char *memory);
struct mirror *mirror_at(struct area *area, const char *memory);
/* The mirror whose device address of index 0 this is. */
struct mirror *mirror_from(const char *base);
/* The mirror that begins last before a device address. */
struct mirror *mirror_before(const char *memory);
/* The mirrors that overlap host memory, on any device, starting from null. */
struct mirror *mirror_next(struct mirror *mirror, const char *host, size_t size);

#define FOR_EACH_MIRROR(each, host, size) for (struct mirror * (each) = NULL; ((each) = mirror_next(each, host, size));)

/* The first cell of a range, after making the cells as fine as the range needs. */
struct cell *cells_of(struct area *area, const char *memory, size_t size);

/* Steps at through a range, cell by cell. */
#define FOR_EACH_CELL(each, at, area, memory, size)                                                                    \
  for (struct cell * (each) = ((at) = (memory), cells_of(area, memory, size)); (at) < (memory) + (size);               \
       (each)++, (at) += (area)->grain)

/* Whether nothing at all has written the cell, instrumented or not. */
bool is_unwritten(const struct area *area, const struct cell *cell, const char *memory);

/* Whether the two sides of a cell hold one value, or pointers to one thing. */
bool sides_agree(const struct mirror *mirror, const char *memory);

/* Each of these takes host memory within the mirror. */
void mirror_host_wrote(struct mirror *mirror, const char *host, size_t size, place_t writer);
/* Finds the writes that were not announced. */
void mirror_reconcile(struct mirror *mirror, const char *host, size_t size);

/* A function may write the host memory now or, like MPI_Irecv, a little later. */
void mirror_doubt(struct mirror *mirror, const char *lent, place_t borrower);
void mirrors_resolve_doubts(void);

#endif
