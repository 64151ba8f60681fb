/* What -gpu=managed puts in place of malloc and its kin. Only the program's own calls allocate here, so free and
 * realloc also take blocks from the C library. link/managed_library.c and interpose/ build on these functions. */
#include "../core/managed.h"
#include "../core/device.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../selection/selection.h"

#include <errno.h>
#include <malloc.h>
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
  size = MAXIMUM(size, 1);
  struct action action = {.device = device, .site = &allocation_site};
  char *memory = device->driver->allocate_managed(&action, size + padding);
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
  const struct driver *driver = device_selected()->driver;
  if (driver->is_lost && driver->is_lost())
    return NULL;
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

size_t rt_accgo1_managed_size(const void *memory) {
  const struct managed_block *block = managed_find(memory);
  return block ? block->size : 0;
}

/* As in glibc, a size of 0 frees. A block of the C library's becomes a managed one. */
void *rt_accgo1_managed_realloc(void *memory, size_t size) {
  if (!memory)
    return rt_accgo1_managed_malloc(size);
  if (size == 0) {
    rt_accgo1_managed_free(memory);
    return NULL;
  }
  size_t room = rt_accgo1_managed_size(memory);
  if (room == 0 && !managing_device())
    return realloc(memory, size);
  if (size <= room && size >= room - room / 4)
    return memory;
  /* Growing by at least an eighth keeps the cost of many small steps linear. */
  void *moved = rt_accgo1_managed_malloc(size > room ? MAXIMUM(size, room + room / 8) : size);
  if (!moved)
    return NULL;
  size_t old_size = room ? room : malloc_usable_size(memory);
  memcpy(moved, memory, MINIMUM(size, old_size));
  rt_accgo1_managed_free(memory);
  return moved;
}
