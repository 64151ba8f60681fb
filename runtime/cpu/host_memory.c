#include "host_memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

/* Signed, since a program may give acc_free what it had from malloc. */
static _Atomic int64_t host_bytes_used;

void *host_allocate(const struct action *action, size_t size, const void *align_like) {
  (void)action, (void)align_like;
  void *memory;
  if (posix_memalign(&memory, FALSE_SHARING_RANGE, size) != 0)
    return NULL;
  host_bytes_used += (int64_t)malloc_usable_size(memory);
  return memory;
}

bool host_release(struct device *device, void *memory) {
  (void)device;
  host_bytes_used -= (int64_t)malloc_usable_size(memory);
  free(memory);
  return true;
}

size_t host_total_memory(struct device *device) {
  (void)device;
  uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  return (size_t)MINIMUM(bytes, SIZE_MAX);
}

size_t host_used_memory(struct device *device) {
  (void)device;
  int64_t used = host_bytes_used;
  return used > 0 ? (size_t)used : 0;
}
