#include "driver.h"

#include <search.h>
#include <sys/mman.h>

// Device addresses are in a range that no process maps, and are never used twice.
#define FIRST_ADDRESS ((CUdeviceptr)1 << 60)
static CUdeviceptr next_address = FIRST_ADDRESS;

// New memory is filled with this, unless that would take long.
enum { GARBAGE = 0xa5, MOST_GARBAGE = 16 << 20 };

// The host can reach the last two by their addresses.
enum memory_kind { DEVICE_MEMORY, MANAGED_MEMORY, PINNED_MEMORY };

struct allocation {
  CUcontext context;
  CUdeviceptr address;
  size_t size;
  char *bytes; // null once released
  enum memory_kind kind;
  bool is_from_kernel;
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
  require(allocation && allocation->bytes && allocation->kind != PINNED_MEMORY,
          "%llx is not in device memory", address);
  size_t offset = address - allocation->address;
  require(size <= allocation->size - offset, "%zu bytes at %llx are too many", size, address);
  require(on_any_device || allocation->kind == MANAGED_MEMORY || allocation->context == current,
          "%llx is on another device", address);
  return allocation->bytes + offset;
}

bool is_pinned(const void *start, size_t size) {
  const struct allocation *allocation = find((uintptr_t)start);
  if (!allocation)
    return false;
  require(allocation->kind != DEVICE_MEMORY, "%p is not in the host's memory", start);
  require((uintptr_t)start + size <= allocation->address + allocation->size,
          "%zu bytes at %p are too many", size, start);
  return true;
}

// The child of a fork does not get the driver's memory.
static char *map_for_host(size_t size) {
  char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(bytes != MAP_FAILED, "the host is out of memory");
  madvise(bytes, size, MADV_DONTFORK);
  return bytes;
}

static void withdraw(const void *node, VISIT visit, int depth) {
  (void)depth;
  const struct allocation *allocation = *(struct allocation *const *)node;
  if ((visit == postorder || visit == leaf) && allocation->kind != DEVICE_MEMORY)
    mprotect(allocation->bytes, allocation->size, PROT_NONE);
}

void withdraw_host_memory(void) { twalk(allocations, withdraw); }

static CUdeviceptr allocate(size_t size, enum memory_kind kind) {
  require(size > 0, "the size is 0");
  struct allocation *allocation = malloc(sizeof *allocation);
  bool is_hosts = kind != DEVICE_MEMORY;
  char *bytes = is_hosts ? map_for_host(size) : aligned_alloc(256, (size + 255) / 256 * 256);
  CUdeviceptr address = is_hosts ? (uintptr_t)bytes : next_address;
  *allocation = (struct allocation){current, address, size, bytes, kind, false};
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
  calls.allocations++;
  note("allocate %zu\n", size);
  current->used += size;
  *address = allocate(size, DEVICE_MEMORY);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  BEGIN(true);
  require(flags == CU_MEM_ATTACH_GLOBAL, "not every stream could use the memory");
  calls.allocations++;
  note("allocate managed %zu\n", size);
  *address = allocate(size, MANAGED_MEMORY);
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  BEGIN(true);
  require(flags == CU_MEMHOSTALLOC_PORTABLE, "the memory would not be pinned for every GPU");
  calls.allocations++;
  note("pin %zu\n", size);
  *address = (void *)(uintptr_t)allocate(size, PINNED_MEMORY);
  return CUDA_SUCCESS;
}

static void release(CUdeviceptr address, bool as_pinned) {
  struct allocation *allocation = find(address);
  require(allocation && allocation->bytes && allocation->address == address &&
              (allocation->kind == PINNED_MEMORY) == as_pinned,
          "%llx is not the start of such memory", address);
  wait_for_context();
  note("%s %zu\n", as_pinned ? "unpin" : "free", allocation->size);
  if (allocation->kind == DEVICE_MEMORY) {
    free(backing(address, 1, false));
    allocation->bytes = NULL;
    current->used -= allocation->size;
  } else {
    munmap(allocation->bytes, allocation->size);
    forget(allocation);
  }
}

CUresult cuMemFree(CUdeviceptr address) {
  BEGIN(true);
  release(address, false);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *address) {
  BEGIN(true);
  release((uintptr_t)address, true);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *size, CUdeviceptr address) {
  BEGIN(true);
  const struct allocation *allocation = find(address);
  if (!allocation || !allocation->bytes)
    return CUDA_ERROR_NOT_FOUND;
  *start = allocation->address;
  *size = allocation->size;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  BEGIN(true);
  require(attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, "unknown attribute");
  const struct allocation *allocation = find(address);
  if (!allocation || !allocation->bytes)
    return CUDA_ERROR_INVALID_VALUE;
  *(unsigned *)value =
      allocation->kind == PINNED_MEMORY ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

struct ptx_memory ptx_device_find(uint64_t address) {
  enum { NULL_PAGES = 1 << 16 };
  const struct allocation *allocation = find(address);
  if (allocation && allocation->bytes &&
      (allocation->kind != DEVICE_MEMORY || allocation->context == current))
    return (struct ptx_memory){allocation->address, allocation->size, allocation->bytes};
  if (find_registered(address).size > 0)
    return find_registered(address);
  if (setting("STANDIN_PAGEABLE", 0))
    return (struct ptx_memory){NULL_PAGES, FIRST_ADDRESS / 2, (char *)NULL_PAGES};
  return (struct ptx_memory){0};
}

uint64_t ptx_device_allocate(size_t size) { return allocate(size, DEVICE_MEMORY); }

// The device's heap aligns to 16 bytes and no more, so each block starts that far into its
// allocation.
enum { HEAP_HEADER = 16 };

uint64_t ptx_device_malloc(size_t size) {
  size_t room = current->limits[CU_LIMIT_MALLOC_HEAP_SIZE] - current->heap_used;
  if (size > room || size + HEAP_HEADER > room)
    return 0;
  CUdeviceptr address = allocate(size + HEAP_HEADER, DEVICE_MEMORY);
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
