#include "driver.h"

#include <search.h>

// Device addresses are in a range that no process maps, and are never used twice.
#define FIRST_ADDRESS ((CUdeviceptr)1 << 60)
static CUdeviceptr next_address = FIRST_ADDRESS;

// New memory is filled with this, unless that would take long.
enum { GARBAGE = 0xa5, MOST_GARBAGE = 16 << 20 };

struct allocation {
  CUcontext context;
  CUdeviceptr address;
  size_t size;
  char *bytes; // null once released
  bool is_managed, is_from_kernel;
};

static void *allocations;

// Ranges that overlap are equal.
static int compare_ranges(const void *left, const void *right) {
  const struct allocation *a = left, *b = right;
  return (a->address >= b->address + b->size) - (b->address >= a->address + a->size);
}

static struct allocation *find(CUdeviceptr address) {
  struct allocation **found =
      tfind(&(struct allocation){.address = address, .size = 1}, &allocations, compare_ranges);
  return found ? *found : NULL;
}

static void forget(struct allocation *allocation) {
  tdelete(allocation, &allocations, compare_ranges);
  free(allocation);
}

char *backing(CUdeviceptr address, size_t size, bool on_any_device) {
  const struct allocation *allocation = find(address);
  require(allocation && allocation->bytes, "%llx is not in device memory", address);
  size_t offset = address - allocation->address;
  require(size <= allocation->size - offset, "%zu bytes at %llx are too many", size, address);
  require(on_any_device || allocation->is_managed || allocation->context == current,
          "%llx is on another device", address);
  return allocation->bytes + offset;
}

CUdeviceptr allocate(size_t size, bool is_managed) {
  require(size > 0, "the size is 0");
  struct allocation *allocation = malloc(sizeof *allocation);
  char *bytes = aligned_alloc(256, (size + 255) / 256 * 256);
  CUdeviceptr address = is_managed ? (uintptr_t)bytes : next_address;
  *allocation = (struct allocation){current, address, size, bytes, is_managed, false};
  tsearch(allocation, &allocations, compare_ranges);
  memset(bytes, GARBAGE, size < MOST_GARBAGE ? size : MOST_GARBAGE);
  next_address += (size / 4096 + 2) * 4096;
  return address;
}

static size_t capacity(void) { return (size_t)setting("STANDIN_MEMORY", 4096) << 20; }

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  BEGIN(true);
  *total = capacity();
  *available = *total - current->used;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  BEGIN(true);
  if (size > capacity() - current->used)
    return CUDA_ERROR_OUT_OF_MEMORY;
  note("allocate %zu\n", size);
  current->used += size;
  *address = allocate(size, false);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  BEGIN(true);
  require(flags == CU_MEM_ATTACH_GLOBAL, "not every stream could use the memory");
  note("allocate managed %zu\n", size);
  *address = allocate(size, true);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  BEGIN(true);
  free(backing(address, 1, false));
  struct allocation *allocation = find(address);
  note("free %zu\n", allocation->size);
  allocation->bytes = NULL;
  if (allocation->is_managed)
    forget(allocation);
  else
    current->used -= allocation->size;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  BEGIN(true);
  require(attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, "unknown attribute");
  const struct allocation *allocation = find(address);
  if (!allocation || !allocation->bytes)
    return CUDA_ERROR_INVALID_VALUE;
  *(unsigned *)value = CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

struct ptx_memory ptx_device_find(uint64_t address) {
  enum { NULL_PAGES = 1 << 16 };
  const struct allocation *allocation = find(address);
  if (allocation && allocation->bytes && (allocation->is_managed || allocation->context == current))
    return (struct ptx_memory){allocation->address, allocation->size, allocation->bytes};
  if (find_registered(address).size > 0)
    return find_registered(address);
  if (setting("STANDIN_PAGEABLE", 0))
    return (struct ptx_memory){NULL_PAGES, FIRST_ADDRESS / 2, (char *)NULL_PAGES};
  return (struct ptx_memory){0};
}

uint64_t ptx_device_allocate(size_t size) { return allocate(size, false); }

// The device's heap aligns to 16 bytes and no more, so each block starts that far into its
// allocation.
enum { HEAP_HEADER = 16 };

uint64_t ptx_device_malloc(size_t size) {
  size_t room = current->limits[CU_LIMIT_MALLOC_HEAP_SIZE] - current->heap_used;
  if (size > room || size + HEAP_HEADER > room)
    return 0;
  CUdeviceptr address = allocate(size + HEAP_HEADER, false);
  find(address)->is_from_kernel = true;
  current->heap_used += size + HEAP_HEADER;
  return address + HEAP_HEADER;
}

bool ptx_device_free(uint64_t address) {
  struct allocation *allocation = find(address - HEAP_HEADER);
  if (!allocation || !allocation->is_from_kernel || allocation->address != address - HEAP_HEADER)
    return false;
  current->heap_used -= allocation->size;
  free(allocation->bytes);
  forget(allocation);
  return true;
}
