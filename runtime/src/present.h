/* The present table: which host memory has a copy on a device, and where (section 2.6.7).
 * Its functions need the device's lock, unless they say otherwise. */
#ifndef ACCGO_PRESENT_H
#define ACCGO_PRESENT_H

#include "thread.h"
#include "tree.h"

struct action;
struct span;

/* One allocation of device memory, which mirrors a range of host memory. */
struct block {
  struct node node;
  char *host, *memory;
  size_t size;
  bool is_reserved; /* for a whole struct, whose other members may join it */
  int present_entries;
  int users; /* also counts the retired entries */
};

/* Who counts an entry's references and releases its memory: see foreign_table.h. */
enum keeper {
  KEPT_HERE,
  KEPT_THERE,    /* the foreign table, which made it for OpenACC */
  KEPT_BORROWED, /* likewise, but it is some part of what the table made for other code */
};

struct entry {
  enum keeper keeper;
  struct node by_host, by_memory;
  struct node by_base;  /* the pointer value that it was mapped through */
  struct node by_alias; /* the last other one that reached it from outside; no key if none */
  struct device *device;
  struct block *block; /* null for acc_map_data, and unless KEPT_HERE */
  char *host, *memory;
  size_t size;
  int64_t structured, dynamic;
  uint64_t born, died; /* on the table's clock */
  char *copied_until;  /* keeps overlapping items of one directive from copying twice */
  /* Copies of the name and the site's strings, since their library may be unloaded first. */
  struct accgo_site site;
  const char *name;
  char strings[];
};

struct present_table {
  struct tree by_host, by_memory, by_base, by_alias, reserved, attachments;
  struct tree retired; /* no longer present, but queued work may still use them */
  uint64_t clock;
  bool has_borrowed;
  /* Queued work cannot take the device's lock, whose holder may be waiting for that work. It takes
   * this one, which guards changes to by_host, by_memory, retired and the blocks' users. */
  pthread_mutex_t queue_lock;
};

enum presence {
  PRESENCE_NONE,
  PRESENCE_PARTIAL,
  PRESENCE_SCATTERED, /* all there, but not in one piece */
  PRESENCE_WHOLE,
};

static inline char *entry_end(const struct entry *entry) { return entry->host + entry->size; }

/* The extra dynamic reference stands for the other table's, so no counting here ends the entry. */
static inline void entry_entrust(struct entry *entry, enum keeper keeper) {
  entry->keeper = keeper;
  entry->dynamic = 1;
}

/* The device address for a host one, which may lie outside the entry. */
static inline char *entry_translate(const struct entry *entry, const void *host) {
  return (char *)((uintptr_t)entry->memory + ((uintptr_t)host - (uintptr_t)entry->host));
}

/* The first entry that overlaps a range, and the next one that starts before end; or null. */
struct entry *present_first(struct device *device, const void *host, size_t size);
struct entry *present_next(const struct entry *entry, const void *end);

enum presence present_check(struct device *device, const void *host, size_t size);

/* The device address for a pointer that may lie outside what was mapped through it, or null. */
void *present_translate(struct device *device, const void *pointer);

/* Lets present_translate find the entry by a pointer that is not within it. */
void present_add_alias(struct entry *entry, const void *pointer);

/* The block reserved for a struct that covers a range, or null. */
struct block *present_reserved(struct device *device, const void *host, size_t size);

/* Makes part of a span present, with both counters zero. With no memory given it allocates. */
struct entry *present_add(const struct action *action, const struct span *span, char *host,
                          size_t size, char *memory);

/* The entry's memory is released once the work queued so far is done. */
void present_remove(const struct action *action, struct entry *entry, bool implicit);

/* Adds a whole span, and takes out an entry that has no block, with no events. */
struct entry *present_insert(struct device *device, const struct accgo_site *site,
                             const struct span *span, char *memory, struct block *block);
void present_forget(struct entry *entry);

/* These need no lock, and see the table as it was at a moment on its clock. They return null for
 * what was absent. */
void *present_memory_at(struct device *device, const void *host, size_t size, uint64_t moment);
void *present_host_at(struct device *device, const void *memory, uint64_t moment);

/* Likewise, the limits of the first entry whose memory ends above a device address, or zeros. */
void present_range_at(struct device *device, const void *memory, uint64_t moment,
                      uintptr_t limits[2]);

/* Whether queued work may still use an entry for some of a range, although it is gone. */
bool present_is_leaving(struct device *device, const void *host, size_t size);

/* Stops the program with "'NAME' PROBLEM on DEVICE" and the nearest entries. It needs no lock. */
_Noreturn void fail_on_data(struct device *device, const struct accgo_site *site, acc_error_t code,
                            const char *name, const void *host, size_t size, const char *problem);

/* The same, for data that present_check found wanting. */
_Noreturn void fail_on_presence(const struct action *action, const struct span *span,
                                enum presence presence);

#endif
