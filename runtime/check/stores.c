#include "stores.h"
#include "access.h"

#include <stdlib.h>

static struct deferred_store {
  struct store store;
  char old_bytes[sizeof(_Complex long double)]; /* enough for any scalar */
} *deferred_stores;
static size_t deferred_store_capacity;
size_t deferred_store_count;
static struct access deferred_access;

void defer_store(struct store store, const struct access *access) {
  if (deferred_store_count == deferred_store_capacity) {
    deferred_store_capacity = 2 * deferred_store_capacity + 16;
    struct deferred_store *larger = allocate_record(deferred_store_capacity * sizeof *larger);
    if (deferred_stores)
      memcpy(larger, deferred_stores, deferred_store_count * sizeof *larger);
    free(deferred_stores);
    deferred_stores = larger;
  }
  struct deferred_store *deferred = &deferred_stores[deferred_store_count++];
  store.size = MINIMUM(store.size, sizeof deferred->old_bytes);
  deferred->store = store;
  memcpy(deferred->old_bytes, store.address, store.size);
  deferred_access = *access;
}

void settle_deferred_stores(void) {
  for (size_t i = 0; i < deferred_store_count; i++) {
    const struct store *store = &deferred_stores[i].store;
    if (memcmp(deferred_stores[i].old_bytes, store->address, store->size) != 0)
      store->on_change(store, &deferred_access);
  }
  deferred_store_count = 0;
}
