/* The records of the present table. present.h has the operations on them. */
#ifndef ACCGO_ENTRY_H
#define ACCGO_ENTRY_H

#include "device.h"

/* A piece of device memory, which mirrors a range of host memory. */
struct block {
  struct node node;
  char *host, *memory;
  size_t size;
  bool is_reserved;        /* for a whole struct, whose other members may be mapped into it later */
  bool is_object;          /* it may move into the block of an object around it: see ACCGO_OBJECT */
  struct row_group *group; /* the allocation that its memory is a part of, or null */
  int present_entries;
  int users; /* the present entries and the retired ones */
};

/* Which table counts an entry's references and releases its memory: see foreign_table.h. */
enum owner {
  OWNER_LOCAL,        /* this runtime's */
  OWNER_FOREIGN,      /* the foreign table, which mapped the data for an OpenACC clause */
  OWNER_FOREIGN_CODE, /* the foreign table, which mapped it for other code; the entry may be only part of that mapping
                       */
};

struct moving_pointer {
  struct moving_pointer *next;
  void **pointer;
};

/* A range of host memory that is present, and its copy. */
struct entry {
  enum owner owner;
  struct node by_host, by_memory;
  struct node by_base;  /* keyed by the pointer value that it was mapped through */
  struct node by_alias; /* keyed by the last other pointer that reached it from outside; no key if there is none */
  bool is_pointer;      /* a clause named one whole pointer */
  bool is_table;        /* its elements are pointers to rows that were mapped with it */
  /* An implicit pointer holds a device address though no clause says so, and so must not reach the host. */
  bool is_implicit_target;                /* one has pointed here */
  bool is_explicit_target;                /* one was found to hold an address here that the program had given it */
  bool has_implicit_pointer;              /* one has been attached here */
  bool is_watched;                        /* a region may have copied one here */
  bool has_packed_pointers;               /* it may have done so at any byte */
  bool has_given_pointers;                /* the host may have got one from here */
  struct moving_pointer *moving_pointers; /* those that a region may have advanced or swapped to point here */
  uint64_t visited_at;                    /* on the table's clock, so that a walk along pointers ends at a cycle */
  struct device *device;
  struct block *block; /* null for acc_map_data, and unless the owner is OWNER_LOCAL */
  char *host, *memory;
  size_t size;
  int64_t structured, dynamic;     /* the reference counters */
  uint64_t created_at, removed_at; /* on the table's clock */
  struct entry *next_removed;      /* among those that are released together */
  char *copied_until;              /* keeps overlapping items of one directive from copying twice */
  /* Copies of the name and the site's strings, since their library may be unloaded first. */
  struct accgo_site site;
  const char *name;
  char strings[];
};

/* A pointer in an entry, whose device copy holds a device address. Its key is the pointer's host address. */
struct attachment {
  struct node node;
  int64_t count;    /* the attachment counter, which the compiler's own attaching leaves alone */
  void *value;      /* what the device's copy was last known to hold */
  void *host_value; /* what the host's held then */
  bool is_implicit; /* a region reads the pointer, so it stays attached when the counter is 0 */
  bool is_programs; /* the program set the device's copy itself */
  bool is_parked;   /* a region aimed it at data that has left since, so it has been turned into a host address */
  int64_t member_references; /* how much of count comes with a reference to the target, by a shape */
};

/* How much of a range of host memory has entries. */
enum presence {
  PRESENCE_NONE,
  PRESENCE_PARTIAL,
  PRESENCE_SCATTERED, /* all there, but not in one piece */
  PRESENCE_WHOLE,
};

static inline char *entry_end(const struct entry *entry) { return entry->host + entry->size; }

/* Such an entry is removed at the end of the directive that is being carried out. */
static inline bool entry_is_unreferenced(const struct entry *entry) { return entry->structured + entry->dynamic == 0; }

/* Hands an entry to the foreign table. One dynamic reference stands for that table's, so that the counters here never
 * reach zero by themselves. */
static inline void entry_set_foreign_owner(struct entry *entry, enum owner owner) {
  entry->owner = owner;
  entry->dynamic = 1;
}

/* The device address for a host one, which may lie outside the entry. */
static inline char *entry_translate(const struct entry *entry, const void *host) {
  return (char *)((uintptr_t)entry->memory + ((uintptr_t)host - (uintptr_t)entry->host));
}

#endif
