/* The present table: which host memory has a copy on a device, and where (section 2.6.7). Its functions need the
 * device's lock, unless they say otherwise. */
#ifndef ACCGO_PRESENT_H
#define ACCGO_PRESENT_H

#include "entry.h"
#include "plan.h"

/* The first entry that overlaps a range, and the next one that starts before end; or null. */
struct entry *present_first(struct device *device, const void *host, size_t size);
struct entry *present_next(const struct entry *entry, const void *end);

/* How much of a range is present. */
enum presence present_check(struct device *device, const void *host, size_t size);

/* The device address for a pointer that may lie outside what was mapped through it, or null. */
void *present_translate(struct device *device, const void *pointer);

/* The entry that was mapped through a pointer or that holds its target, or null. */
struct entry *present_target(struct device *device, const void *pointer);

/* Whether present_translate takes a pointer only since it is just past an entry, or in the room kept for a struct. */
bool present_is_only_near(struct device *device, const void *pointer);

/* Lets present_translate find the entry by a pointer that is not within it. */
void present_add_alias(struct entry *entry, const void *pointer);

void present_mark_implicit_target(struct entry *entry);

/* Marks the entry that has a device address, if any has. */
void present_mark_explicit_target(struct device *device, const void *memory);

/* The block reserved for a struct that covers a range, or null. */
struct block *present_reserved(struct device *device, const void *host, size_t size);

/* Makes part of a span present, with both counters zero. With no memory given it allocates. */
struct entry *present_add(const struct action *action, const struct span *span, char *host, size_t size, char *memory);

/* Moves a block to memory of a larger size, and reserves it for its struct. It waits for all queues. */
void present_grow(const struct action *action, const struct span *span, struct block *block);

/* Reserves a block for all of a span. The caller then moves there each entry of the span, which waits for all queues.
 * Their old blocks must lie within the span. */
struct block *present_reserve(const struct action *action, const struct span *span);
void present_move(const struct action *action, struct entry *entry, struct block *block);

/* The entry's memory is released once the work queued so far is done. */
void present_remove(const struct action *action, struct entry *entry, bool implicit);

/* The same in two steps, so that the queues are asked once for many entries. removed is a list that starts as null. */
void present_remove_into(const struct action *action, struct entry *entry, bool implicit, struct entry **removed);
void present_release(const struct action *action, struct entry *removed);

/* Removes every entry, whatever its counters. */
void present_clear(const struct action *action);

/* For a foreign table's cache: these add an entry for a whole span, and drop one that has no block. They raise no
 * events. */
struct entry *present_insert(struct device *device, const struct accgo_site *site, const struct span *span,
                             char *memory, struct block *block);
void present_forget(struct entry *entry);

/* These need no lock, and see the table as it was at a timestamp of its clock, which is how a queued region sees it.
 * They return null for what was absent. */
void *present_memory_at(struct device *device, const void *host, size_t size, uint64_t timestamp);
void *present_host_at(struct device *device, const void *memory, uint64_t timestamp);
/* As the last, but only for an entry that an implicit pointer has led to. */
void *present_implicit_target_at(struct device *device, const void *memory, uint64_t timestamp);
/* And only for one that none has led to, though the program's own device pointers have. */
void *present_explicit_target_at(struct device *device, const void *memory, uint64_t timestamp);

/* Likewise, the limits of the first entry whose memory ends above a device address, or zeros. */
void present_range_at(struct device *device, const void *memory, uint64_t timestamp, uintptr_t limits[2]);

/* Whether a retired entry, which queued work may still use, overlaps a range. */
bool present_has_retired(struct device *device, const void *host, size_t size);

#endif
