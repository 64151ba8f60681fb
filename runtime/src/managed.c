/* These take the C library's blocks too, since only the program's own calls are redirected. */
#include "managed.h"
#include "device.h"
#include "entry_points.h"
#include "error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What every driver's memory has. */
enum { MANAGED_ALIGNMENT = 256 };

struct managed_block {
  struct node node;
  struct device *device;
  void *memory;
  size_t size;
};

static struct tree managed_blocks;
static pthread_mutex_t managed_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_managed_blocks;

bool is_managed(const void *address) {
  if (!atomic_load_explicit(&has_managed_blocks, memory_order_relaxed))
    return false;
  pthread_mutex_lock(&managed_lock);
  const struct node *node = tree_at_or_below(&managed_blocks, address);
  bool found = node && (uintptr_t)address - (uintptr_t)node->key <=
                           ((const struct managed_block *)node)->size;
  pthread_mutex_unlock(&managed_lock);
  return found;
}

static const struct accgo_site allocation_site = {.name = "malloc"};

static void *allocate_on(struct device *device, size_t alignment, size_t size) {
  size_t padding = alignment > MANAGED_ALIGNMENT ? alignment : 0;
  if (size > PTRDIFF_MAX || padding > PTRDIFF_MAX - size) {
    errno = ENOMEM;
    return NULL;
  }
  char *memory = device->driver->allocate_managed(
      &(struct action){.device = device, .site = &allocation_site}, MAXIMUM(size + padding, 1));
  if (!memory)
    fail(&allocation_site, acc_error_out_of_memory,
         "%zu bytes of managed memory do not fit in the free memory of %s device %d", size,
         device->driver->name, device->number);
  struct managed_block *block = allocate_record(sizeof *block);
  *block = (struct managed_block){.device = device, .memory = memory, .size = size};
  memory += -(uintptr_t)memory & (alignment - 1);
  pthread_mutex_lock(&managed_lock);
  tree_insert(&managed_blocks, &block->node, memory);
  has_managed_blocks = true;
  pthread_mutex_unlock(&managed_lock);
  return memory;
}

/* Null where the C library's memory will do. */
static struct device *managing_device(void) {
  struct device *device = device_current(&allocation_site);
  return is_separate(device) ? device : NULL;
}

void *rt_accgo1_managed_malloc(size_t size) {
  struct device *device = managing_device();
  return device ? allocate_on(device, 1, size) : malloc(size);
}

void *rt_accgo1_managed_calloc(size_t count, size_t size) {
  size_t bytes;
  if (!managing_device() || __builtin_mul_overflow(count, size, &bytes))
    return calloc(count, size);
  void *memory = rt_accgo1_managed_malloc(bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

void *rt_accgo1_managed_aligned_alloc(size_t alignment, size_t size) {
  struct device *device = managing_device();
  if (!device || alignment == 0 || alignment & (alignment - 1))
    return aligned_alloc(alignment, size);
  return allocate_on(device, alignment, size);
}

int rt_accgo1_managed_posix_memalign(void **memory, size_t alignment, size_t size) {
  struct device *device = managing_device();
  if (!device || alignment < sizeof(void *) || alignment & (alignment - 1))
    return posix_memalign(memory, alignment, size);
  void *block = allocate_on(device, alignment, size);
  if (block)
    *memory = block;
  return block ? 0 : ENOMEM;
}

static struct managed_block *find_managed(const void *memory) {
  pthread_mutex_lock(&managed_lock);
  struct node *node = tree_find(&managed_blocks, memory);
  pthread_mutex_unlock(&managed_lock);
  return (struct managed_block *)node;
}

void rt_accgo1_managed_free(void *memory) {
  struct managed_block *block = find_managed(memory);
  if (!block) {
    free(memory);
    return;
  }
  pthread_mutex_lock(&managed_lock);
  tree_remove(&managed_blocks, &block->node);
  pthread_mutex_unlock(&managed_lock);
  block->device->driver->release(block->device, block->memory);
  free(block);
}

void *rt_accgo1_managed_realloc(void *memory, size_t size) {
  if (!memory)
    return rt_accgo1_managed_malloc(size);
  const struct managed_block *block = find_managed(memory);
  if (!block)
    return realloc(memory, size);
  void *moved = rt_accgo1_managed_malloc(size);
  if (moved) {
    memcpy(moved, memory, MINIMUM(size, block->size));
    rt_accgo1_managed_free(memory);
  }
  return moved;
}
