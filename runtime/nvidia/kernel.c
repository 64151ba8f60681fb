/* Launches kernels on a GPU. An image is loaded when one of its kernels is first needed. */
#include "../core/constants.h"
#include "../core/entry_points.h"
#include "../core/modules.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "nvidia.h"

#include <stdlib.h>

/* Several rounds of blocks even out their running times, and cost less than a block for each 128 iterations would. */
enum { BLOCK_ROUNDS = 8 };

/* Where a loaded module keeps the device address of one host variable. */
struct global_slot {
  struct global_slot *next;
  const struct accgo_global *global;
  char *slot;
  void *address; /* what the slot holds */
  void *copy;    /* of a variable that is not present, or null */
};

struct loaded_code {
  struct loaded_code *next;
  const struct accgo_image *image;
  CUmodule module;
  struct global_slot *slots;
  uint64_t timestamp; /* the present table's clock when the slots were set, plus one */
};

struct loaded_function {
  struct node node; /* keyed by the kernel */
  struct loaded_code *code;
  CUfunction function;
  int max_threads;
  int measured_threads, resident_blocks;
};

/* The kernels of one stream run one after another, so they can share a counter. */
struct block_counter {
  struct node node; /* keyed by the stream */
  void *memory;
};

static struct code_cache {
  pthread_mutex_t lock;
  struct device *device;
  struct loaded_code *loaded;
  struct tree functions, counters;
} code_cache[MAX_DEVICES];

static void create_cache_locks(void) {
  for (size_t i = 0; i < COUNT_OF(code_cache); i++)
    pthread_mutex_init(&code_cache[i].lock, NULL);
}

static struct code_cache *lock_cache(int number) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_cache_locks);
  pthread_mutex_lock(&code_cache[number].lock);
  return &code_cache[number];
}

/* Each image that was linked into a module has an array there, with a slot for each of its globals. */
static void find_slots(const struct action *action, struct loaded_code *code) {
  const struct accgo_image *image;
  for (size_t index = 0; (image = modules_image(index)); index++) {
    CUdeviceptr array = 0;
    if (image->global_count == 0)
      continue;
    CUresult result = cuda.cuModuleGetGlobal(&array, NULL, code->module, image->name);
    if (result == CUDA_ERROR_NOT_FOUND)
      continue;
    gpu_check(action, "cuModuleGetGlobal", result);
    for (int64_t i = 0; i < image->global_count; i++) {
      struct global_slot *slot = allocate_record(sizeof *slot);
      *slot = (struct global_slot){
          .next = code->slots,
          .global = &image->globals[i],
          .slot = (char *)(uintptr_t)array + i * sizeof(CUdeviceptr),
      };
      code->slots = slot;
    }
  }
}

static struct loaded_code *code_of(const struct action *action, struct code_cache *cache,
                                   const struct accgo_image *image) {
  struct loaded_code *code = cache->loaded;
  while (code && code->image != image)
    code = code->next;
  if (!code) {
    code = allocate_record(sizeof *code);
    *code = (struct loaded_code){cache->loaded, image, nvidia_load(action, image), NULL, 0};
    find_slots(action, code);
    cache->device = action->device;
    cache->loaded = code;
  }
  return code;
}

static struct loaded_function *function_of(const struct action *action, struct code_cache *cache,
                                           const struct accgo_kernel *kernel) {
  struct loaded_function *loaded = (struct loaded_function *)tree_find(&cache->functions, kernel);
  if (loaded)
    return loaded;
  loaded = allocate_record(sizeof *loaded);
  loaded->code = code_of(action, cache, nvidia_final_image(kernel->module->image));
  CUDA_CALL(action, cuModuleGetFunction, &loaded->function, loaded->code->module, kernel->name);
  CUDA_CALL(action, cuFuncGetAttribute, &loaded->max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            loaded->function);
  tree_insert(&cache->functions, &loaded->node, kernel);
  return loaded;
}

int64_t nvidia_max_threads(const struct action *action, const struct accgo_kernel *kernel) {
  struct code_cache *cache = lock_cache(action->device->number);
  int threads = function_of(action, cache, kernel)->max_threads;
  pthread_mutex_unlock(&cache->lock);
  return threads;
}

int64_t nvidia_multiprocessors(struct device *device) { return gpu_of(device)->multiprocessors; }

void *nvidia_block_counter(const struct action *action) {
  struct code_cache *cache = lock_cache(action->device->number);
  const void *key = action->stream ? (void *)action->stream : cache;
  struct block_counter *counter = (struct block_counter *)tree_find(&cache->counters, key);
  if (!counter) {
    counter = allocate_record(sizeof *counter);
    counter->memory = nvidia_allocate(action, sizeof(uint32_t), NULL);
    if (!counter->memory)
      fail(action->site, acc_error_out_of_memory,
           "a reduction's counter does not fit: out of memory on nvidia device %d", action->device->number);
    submit(action, (struct operation){.kind = OPERATION_ZERO, .target = counter->memory, .size = sizeof(uint32_t)});
    tree_insert(&cache->counters, &counter->node, key);
  }
  pthread_mutex_unlock(&cache->lock);
  return counter->memory;
}

int64_t nvidia_saturating_blocks(const struct action *action, const struct accgo_kernel *kernel, int64_t threads) {
  struct code_cache *cache = lock_cache(action->device->number);
  struct loaded_function *loaded = function_of(action, cache, kernel);
  if (loaded->measured_threads != threads) {
    loaded->measured_threads = (int)threads;
    CUDA_CALL(action, cuOccupancyMaxActiveBlocksPerMultiprocessor, &loaded->resident_blocks, loaded->function,
              (int)threads, (size_t)shared_bytes(kernel, threads));
  }
  int64_t resident = (int64_t)loaded->resident_blocks * gpu_of(action->device)->multiprocessors;
  pthread_mutex_unlock(&cache->lock);
  return kernel->flags & ACCGO_REDUCES ? resident : resident * BLOCK_ROUNDS;
}

/* Null for a variable that must be present and is not. A routine that uses it then stops. */
static void *address_for(const struct action *synchronous, struct global_slot *slot, uint64_t timestamp) {
  const struct accgo_global *global = slot->global;
  if (global->flags & ACCGO_FUNCTION_ADDRESS)
    return global->host;
  size_t size = (size_t)MAXIMUM(global->size, 1);
  void *memory = present_memory_at(synchronous->device, global->host, size, timestamp);
  if (!memory)
    memory = constant_memory(synchronous->device, global->host, size);
  if (!memory && device_shares(synchronous->device, global->host))
    return global->host;
  if (memory || global->flags & ACCGO_PRESENT)
    return memory;
  if (!slot->copy) {
    slot->copy = nvidia_allocate(synchronous, size, global->host);
    if (!slot->copy)
      fail_on_data(synchronous->device, synchronous->site, acc_error_out_of_memory, global->name, global->host, size,
                   "does not fit: out of memory");
    submit(synchronous, (struct operation){OPERATION_UPLOAD, slot->copy, global->host, (size_t)global->size, NULL});
  }
  return slot->copy;
}

/* Points the slots at the globals' device copies, unless the present table is as it was at the last launch. */
static void set_slots(const struct action *action, struct loaded_code *code) {
  uint64_t timestamp = this_thread.running->timestamp;
  if (code->timestamp == timestamp + 1)
    return;
  code->timestamp = timestamp + 1;
  struct action synchronous = batched_action(synchronous_action(action->device, action->site));
  for (struct global_slot *slot = code->slots; slot; slot = slot->next) {
    void *address = address_for(&synchronous, slot, timestamp);
    if (address == slot->address)
      continue;
    if (slot->address) /* kernels on any stream may still be reading it */
      gpu_check(action, "cuCtxSynchronize", cuda.cuCtxSynchronize());
    slot->address = address;
    submit_store(&synchronous, slot->slot, address);
  }
  nvidia_flush(&synchronous, action->stream != NULL);
}

void nvidia_launch(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                   void **parameters) {
  gpu_begin_work(action);
  struct code_cache *cache = lock_cache(action->device->number);
  const struct loaded_function *loaded = function_of(action, cache, kernel);
  set_slots(action, loaded->code);
  unsigned blocks[AXIS_COUNT], threads[AXIS_COUNT];
  for (int axis = 0; axis < AXIS_COUNT; axis++) {
    blocks[axis] = (unsigned)blocks_along(kernel, grid, axis);
    threads[axis] = (unsigned)threads_along(kernel, grid, axis);
  }
  CUDA_CALL(action, cuLaunchKernel, loaded->function, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
            threads[2], (unsigned)shared_bytes(kernel, grid->threads), nvidia_stream(action), parameters, NULL);
  pthread_mutex_unlock(&cache->lock);
}

static void unload(struct device *device, struct loaded_code *code) {
  struct action action = {.device = device};
  if (!nvidia_is_lost()) {
    gpu_enter(&action);
    CUDA_CALL(&action, cuModuleUnload, code->module);
    gpu_leave(&action);
  }
  while (code->slots) {
    struct global_slot *slot = code->slots;
    code->slots = slot->next;
    nvidia_release(device, slot->copy);
    free(slot);
  }
}

void nvidia_unload_code(void) {
  for (int number = 0; number < MAX_DEVICES; number++) {
    struct code_cache *cache = lock_cache(number);
    while (cache->functions.root) {
      struct node *function = cache->functions.root;
      tree_remove(&cache->functions, function);
      free(function);
    }
    while (cache->loaded) {
      struct loaded_code *code = cache->loaded;
      cache->loaded = code->next;
      unload(cache->device, code);
      free(code);
    }
    pthread_mutex_unlock(&cache->lock);
  }
}
