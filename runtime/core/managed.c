#include "managed.h"

#include <pthread.h>

static struct tree managed_blocks;
/* Every free in the process may take this lock, so nothing is allocated or freed under it. */
static pthread_rwlock_t managed_lock = PTHREAD_RWLOCK_INITIALIZER;
static atomic_bool has_managed_blocks;

bool is_managed(const void *address) {
  if (!atomic_load_explicit(&has_managed_blocks, memory_order_relaxed))
    return false;
  pthread_rwlock_rdlock(&managed_lock);
  const struct managed_block *block = (struct managed_block *)tree_at_or_below(&managed_blocks, address);
  bool found = block && (uintptr_t)address - (uintptr_t)block->node.key <= block->size;
  pthread_rwlock_unlock(&managed_lock);
  return found;
}

void managed_insert(struct managed_block *block, const void *address) {
  pthread_rwlock_wrlock(&managed_lock);
  tree_insert(&managed_blocks, &block->node, address);
  has_managed_blocks = true;
  pthread_rwlock_unlock(&managed_lock);
}

void managed_remove(struct managed_block *block) {
  pthread_rwlock_wrlock(&managed_lock);
  tree_remove(&managed_blocks, &block->node);
  pthread_rwlock_unlock(&managed_lock);
}

struct managed_block *managed_find(const void *address) {
  if (!address || !atomic_load_explicit(&has_managed_blocks, memory_order_relaxed))
    return NULL;
  pthread_rwlock_rdlock(&managed_lock);
  struct node *node = tree_find(&managed_blocks, address);
  pthread_rwlock_unlock(&managed_lock);
  return (struct managed_block *)node;
}

/* Only writers are held off, since another library's handler may wait for threads that free their memory. */
static void hold_managed_blocks(void) { pthread_rwlock_rdlock(&managed_lock); }

static void release_managed_blocks(void) { pthread_rwlock_unlock(&managed_lock); }

/* The parent's other readers will never leave in the child. */
static void renew_managed_lock(void) {
  release_managed_blocks();
  pthread_rwlock_init(&managed_lock, NULL);
}

void managed_prepare_for_forks(void) {
  pthread_atfork(hold_managed_blocks, release_managed_blocks, renew_managed_lock);
}
