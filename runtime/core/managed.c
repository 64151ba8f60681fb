#include "managed.h"

#include <pthread.h>

static struct tree managed_blocks;
static pthread_mutex_t managed_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_managed_blocks;

bool is_managed(const void *address) {
  if (!atomic_load_explicit(&has_managed_blocks, memory_order_relaxed))
    return false;
  pthread_mutex_lock(&managed_lock);
  const struct managed_block *block = (struct managed_block *)tree_at_or_below(&managed_blocks, address);
  bool found = block && (uintptr_t)address - (uintptr_t)block->node.key <= block->size;
  pthread_mutex_unlock(&managed_lock);
  return found;
}

void managed_insert(struct managed_block *block, const void *address) {
  pthread_mutex_lock(&managed_lock);
  tree_insert(&managed_blocks, &block->node, address);
  has_managed_blocks = true;
  pthread_mutex_unlock(&managed_lock);
}

void managed_remove(struct managed_block *block) {
  pthread_mutex_lock(&managed_lock);
  tree_remove(&managed_blocks, &block->node);
  pthread_mutex_unlock(&managed_lock);
}

struct managed_block *managed_find(const void *address) {
  pthread_mutex_lock(&managed_lock);
  struct node *node = tree_find(&managed_blocks, address);
  pthread_mutex_unlock(&managed_lock);
  return (struct managed_block *)node;
}
