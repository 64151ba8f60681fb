/* What -gpu=managed puts in place of malloc and its kin. Only the program's own calls are redirected, so free and
 * realloc also take blocks from the C library. */
#include "device.h"
#include "entry_points.h"
#include "error.h"
#include "managed.h"
#include "selection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Every driver's memory has this alignment. */
enum { MANAGED_ALIGNMENT = 256 };

static const struct accgo_site allocation_site = {.name = "malloc"};

static void *allocate_on(struct device *device, size_t alignment, size_t size) {
  size_t padding = alignment > MANAGED_ALIGNMENT ? alignment : 0;
  if (size > PTRDIFF_MAX || padding > PTRDIFF_MAX - size) {
    errno = ENOMEM;
    return NULL;
  }
  char *memory = device->driver->allocate_managed(&(struct action){.device = device, .site = &allocation_site},
                                                  MAXIMUM(size + padding, 1));
  if (!memory)
    fail(&allocation_site, acc_error_out_of_memory,
         "%zu bytes of managed memory do not fit in the free memory of %s device %d", size, device->driver->name,
         device->number);
  struct managed_block *block = allocate_record(sizeof *block);
  *block = (struct managed_block){.device = device, .memory = memory, .size = size};
  memory += -(uintptr_t)memory & (alignment - 1);
  managed_insert(block, memory);
  return memory;
}

/* Null where the C library's memory will do. */
static struct device *managing_device(void) {
  struct device *device = device_current(&allocation_site);
  return has_separate_memory(device) ? device : NULL;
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

void rt_accgo1_managed_free(void *memory) {
  struct managed_block *block = managed_find(memory);
  if (!block) {
    free(memory);
    return;
  }
  managed_remove(block);
  block->device->driver->release(block->device, block->memory);
  free(block);
}

void *rt_accgo1_managed_realloc(void *memory, size_t size) {
  if (!memory)
    return rt_accgo1_managed_malloc(size);
  const struct managed_block *block = managed_find(memory);
  if (!block)
    return realloc(memory, size);
  void *moved = rt_accgo1_managed_malloc(size);
  if (moved) {
    memcpy(moved, memory, MINIMUM(size, block->size));
    rt_accgo1_managed_free(memory);
  }
  return moved;
}
