#include "driver.h"

// Device addresses are in a range that no process maps, and are never used twice.
static CUdeviceptr next_address = (CUdeviceptr)1 << 60;

static struct allocation {
  struct allocation *next;
  CUcontext context;
  CUdeviceptr address;
  size_t size;
  char *bytes; // null once released
  bool is_managed;
} *allocations;

static struct allocation *find(CUdeviceptr address) {
  struct allocation *at = allocations;
  while (at && address - at->address >= at->size)
    at = at->next;
  return at;
}

bool is_released(CUdeviceptr address) {
  const struct allocation *allocation = find(address);
  return allocation && !allocation->bytes && !allocation->is_managed;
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
  *allocation = (struct allocation){allocations, current, address, size, bytes, is_managed};
  allocations = allocation;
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
  if (!allocation->is_managed)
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
