#include "host_memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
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

bool host_owns(struct device *device, const void *address) {
  (void)device, (void)address;
  return false;
}

void host_perform(const struct operation *operation) {
  switch (operation->kind) {
  case OPERATION_UPLOAD:
  case OPERATION_DOWNLOAD:
  case OPERATION_COPY:
    memmove(operation->target, operation->source, operation->size);
    break;
  case OPERATION_ZERO:
    memset(operation->target, 0, operation->size);
    break;
  case OPERATION_STORE:
    memcpy(operation->target, &operation->source, sizeof operation->source);
    break;
  case OPERATION_LAUNCH:
    kernel_run_here(operation->source);
    break;
  case OPERATION_AWAIT:
    break;
  case OPERATION_CALL:
    operation->function(operation->target);
    break;
  }
}

void host_submit(const struct action *action, const struct operation *operation) {
  (void)action;
  host_perform(operation);
}
