/* A pool of GPU memory. The driver's allocator is slow, and its release waits for the whole GPU, so released blocks are
 * kept for the next request of their size class. */
#include "nvidia.h"

#include <stdlib.h>

enum {
  GPU_ALIGNMENT = 256,
  /* Spare blocks hold at most this fraction of the memory when the driver is asked for more, so that other libraries
   * find some. */
  SPARE_FRACTION = 4,
  /* acc_free gives a block of this size straight back. */
  LARGE_BLOCK_BYTES = 4 << 20,
};

/* In use, its key is the address that was handed out. Spare, its key is its size. */
struct gpu_block {
  struct node node;
  CUdeviceptr start;
  size_t size;
  bool is_managed;
  bool is_piece; /* of a slab, so that it never goes back to the driver */
};

/* Rounds up by less than a sixteenth. */
static size_t size_class(size_t size) {
  size_t step = GPU_ALIGNMENT;
  while (step <= size / 32)
    step *= 2;
  return (size + step - 1) & -step;
}

static size_t *granted_bytes(struct gpu *gpu, bool is_managed) { return is_managed ? &gpu->managed : &gpu->pooled; }

/* Gives spare blocks back to the driver until no more than kept bytes are left, managed ones last. */
static void return_spares(const struct action *action, struct gpu *gpu, size_t kept) {
  for (;;) {
    pthread_mutex_lock(&gpu->lock);
    struct tree *spares = gpu->spares[false].root ? &gpu->spares[false] : &gpu->spares[true];
    struct gpu_block *block = gpu->spare > kept ? (struct gpu_block *)spares->root : NULL;
    if (block) {
      tree_remove(spares, &block->node);
      gpu->spare -= block->size;
      *granted_bytes(gpu, block->is_managed) -= block->size;
    }
    pthread_mutex_unlock(&gpu->lock);
    if (!block)
      return;
    CUDA_CLEAN_UP(action, cuMemFree, block->start);
    free(block);
  }
}

/* The driver would grant any amount of managed memory, and then page it at a crawl. */
static bool has_room_for_managed(struct gpu *gpu, size_t size) {
  pthread_mutex_lock(&gpu->lock);
  bool has_room = gpu->pooled + gpu->managed + size <= gpu->free_at_start;
  pthread_mutex_unlock(&gpu->lock);
  return has_room;
}

static CUdeviceptr ask_driver(const struct action *action, size_t size, bool is_managed) {
  if (is_managed && !has_room_for_managed(gpu_of(action->device), size))
    return 0;
  CUdeviceptr start = 0;
  CUresult result =
      is_managed ? cuda.cuMemAllocManaged(&start, size, CU_MEM_ATTACH_GLOBAL) : cuda.cuMemAlloc(&start, size);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    return 0;
  gpu_check(action, is_managed ? "cuMemAllocManaged" : "cuMemAlloc", result);
  return start;
}

static struct gpu_block *new_gpu_block(const struct action *action, size_t size, bool is_managed) {
  struct gpu *gpu = gpu_enter(action);
  return_spares(action, gpu, gpu->total_memory / SPARE_FRACTION);
  CUdeviceptr start = ask_driver(action, size, is_managed);
  if (!start) {
    return_spares(action, gpu, 0);
    start = ask_driver(action, size, is_managed);
  }
  if (!start)
    return NULL;
  struct gpu_block *block = allocate_record(sizeof *block);
  *block = (struct gpu_block){.start = start, .size = size, .is_managed = is_managed};
  pthread_mutex_lock(&gpu->lock);
  *granted_bytes(gpu, is_managed) += size;
  pthread_mutex_unlock(&gpu->lock);
  return block;
}

/* The driver takes tens of microseconds for each allocation, and a heap may hold millions of small blocks. Those are
 * cut from slabs. */
enum { SLAB_BYTES = 256 << 10, LARGEST_PIECE = SLAB_BYTES / 16 };

/* The caller holds the GPU's lock. Returns null if the current slab is used up. */
static struct gpu_block *find_piece(struct gpu *gpu, size_t size) {
  struct gpu_block *piece = (struct gpu_block *)tree_find(&gpu->spare_pieces, (void *)size);
  if (piece) {
    tree_remove(&gpu->spare_pieces, &piece->node);
  } else if (gpu->slab_left >= size) {
    gpu->slab_left -= size;
    piece = allocate_record(sizeof *piece);
    *piece = (struct gpu_block){.start = gpu->slab + gpu->slab_left, .size = size, .is_piece = true};
  }
  return piece;
}

/* Returns null if there is no room for another slab. */
static void *take_piece(const struct action *action, size_t size) {
  struct gpu *gpu = gpu_of(action->device);
  pthread_mutex_lock(&gpu->lock);
  struct gpu_block *piece = find_piece(gpu, size);
  if (!piece) {
    pthread_mutex_unlock(&gpu->lock);
    struct gpu_block *slab = new_gpu_block(action, SLAB_BYTES, true);
    if (!slab)
      return NULL;
    pthread_mutex_lock(&gpu->lock);
    gpu->slab = slab->start;
    gpu->slab_left = SLAB_BYTES;
    free(slab);
    piece = find_piece(gpu, size);
  }
  void *memory = (void *)(uintptr_t)piece->start;
  tree_insert(&gpu->in_use, &piece->node, memory);
  pthread_mutex_unlock(&gpu->lock);
  return memory;
}

static void *take_gpu_block(const struct action *action, size_t offset, size_t size, bool is_managed) {
  struct gpu *gpu = gpu_of(action->device);
  if (size > gpu->total_memory)
    return NULL;
  size = size_class(offset + size);
  pthread_mutex_lock(&gpu->lock);
  struct tree *spares = &gpu->spares[is_managed];
  struct gpu_block *block = (struct gpu_block *)tree_find(spares, (void *)size);
  if (block) {
    tree_remove(spares, &block->node);
    gpu->spare -= size;
  }
  pthread_mutex_unlock(&gpu->lock);
  if (!block)
    block = new_gpu_block(action, size, is_managed);
  if (!block)
    return NULL;
  void *memory = (void *)(uintptr_t)(block->start + offset);
  pthread_mutex_lock(&gpu->lock);
  tree_insert(&gpu->in_use, &block->node, memory);
  pthread_mutex_unlock(&gpu->lock);
  return memory;
}

/* Only the host address's offset within 16 bytes is kept. The host's heap aligns to no more, and keeping a larger
 * offset would make the accesses of every warp straddle cache lines. */
void *nvidia_allocate(const struct action *action, size_t size, const void *align_like) {
  return take_gpu_block(action, (uintptr_t)align_like % 16, size, false);
}

void *nvidia_allocate_managed(const struct action *action, size_t size) {
  void *piece = size <= LARGEST_PIECE ? take_piece(action, size_class(size)) : NULL;
  return piece ? piece : take_gpu_block(action, 0, size, true);
}

bool nvidia_release(struct device *device, void *memory) {
  struct gpu *gpu = gpu_of(device);
  pthread_mutex_lock(&gpu->lock);
  struct gpu_block *block = (struct gpu_block *)tree_find(&gpu->in_use, memory);
  if (block) {
    tree_remove(&gpu->in_use, &block->node);
    struct tree *spares = block->is_piece ? &gpu->spare_pieces : &gpu->spares[block->is_managed];
    tree_insert(spares, &block->node, (void *)block->size);
    gpu->spare += block->is_piece ? 0 : block->size;
  }
  pthread_mutex_unlock(&gpu->lock);
  return block != NULL;
}

bool nvidia_give_back(const struct action *action, void *memory) {
  if (nvidia_is_lost())
    return nvidia_release(action->device, memory);
  struct gpu *gpu = gpu_of(action->device);
  pthread_mutex_lock(&gpu->lock);
  struct gpu_block *block = (struct gpu_block *)tree_find(&gpu->in_use, memory);
  bool is_large = block && block->size >= LARGE_BLOCK_BYTES;
  if (is_large) {
    tree_remove(&gpu->in_use, &block->node);
    *granted_bytes(gpu, block->is_managed) -= block->size;
  }
  pthread_mutex_unlock(&gpu->lock);
  if (!is_large)
    return nvidia_release(action->device, memory);
  gpu_enter(action);
  CUDA_CLEAN_UP(action, cuMemFree, block->start);
  free(block);
  return true;
}

void nvidia_close(const struct action *action) {
  if (nvidia_is_lost())
    return;
  return_spares(action, gpu_enter(action), 0);
  gpu_release_queue_buffers(action->device);
  pinned_free_spares(action);
  gpu_leave(action);
}

/* The driver also knows of memory from cudaMalloc. */
bool nvidia_owns(struct device *device, const void *address) {
  gpu_enter(&(struct action){.device = device});
  unsigned type = 0;
  CUresult result = cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, cuda_address(address));
  return result == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE;
}
