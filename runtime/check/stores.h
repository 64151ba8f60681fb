/* Stores of one value by many iterations are no race. A hook comes before its store, and so does not know the value.
 * Where two stores conflict, the old bytes are therefore kept, and compared at the next hook. Meanwhile the cell keeps
 * the earlier store's timestamp, so any access to it takes the slow path, which settles the matter first. */
#ifndef ACCGO_CHECK_STORES_H
#define ACCGO_CHECK_STORES_H

#include "order.h"

struct access;
struct cell;

/* The part of a store that falls in one cell. */
struct store {
  /* Called if the store turns out to change the bytes. */
  void (*on_change)(const struct store *store, const struct access *access);
  void *owner; /* the allocation or the private variable */
  struct cell *cell;
  const char *address;
  size_t size;
};

/* All the stores that await settling belong to one access. */
void defer_store(struct store store, const struct access *access);

extern size_t deferred_store_count;
void settle_deferred_stores(void);

/* Must be called before the clock ticks, and before any cell is checked or moved. */
static inline void settle_stores(void) {
  if (deferred_store_count > 0)
    settle_deferred_stores();
}

#endif
