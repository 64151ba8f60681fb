/* Launches kernels on a GPU. Code is loaded when its first kernel is. */
#include "../core/modules.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "nvidia.h"

#include <stdlib.h>

/* Several rounds of blocks even out their running times, and cost less than a block for each 128
 * iterations would. */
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
  uint64_t moment; /* the present table's clock when the slots were set, plus one */
};

struct loaded_function {
  struct node node; /* keyed by the kernel */
  struct loaded_code *code;
  CUfunction function;
  int most_threads;
  int measured_threads, resident_blocks;
};

static struct gpu_code {
  pthread_mutex_t lock;
  struct device *device;
  struct loaded_code *loaded;
  struct tree functions;
} gpu_code[MOST_DEVICES];

static void create_code_locks(void) {
  for (size_t i = 0; i < COUNT_OF(gpu_code); i++)
    pthread_mutex_init(&gpu_code[i].lock, NULL);
}

static struct gpu_code *lock_code(int number) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_code_locks);
  pthread_mutex_lock(&gpu_code[number].lock);
  return &gpu_code[number];
}

/* A module has the array of each image whose routines went into it. */
static void find_slots(const struct action *action, struct loaded_code *code) {
  const struct accgo_image *image;
  for (size_t index = 0; (image = modules_image(index)); index++) {
    CUdeviceptr array = 0;
    CUresult result = image->global_count == 0 ? CUDA_ERROR_NOT_FOUND
                                               : cuda.cuModuleGetGlobal(&array, NULL, code->module, image->name);
    if (result == CUDA_ERROR_NOT_FOUND)
      continue;
    gpu_check(action, "cuModuleGetGlobal", result);
    for (int64_t i = 0; i < image->global_count; i++) {
      struct global_slot *slot = allocate_record(sizeof *slot);
      *slot = (struct global_slot){code->slots, &image->globals[i], (char *)(uintptr_t)array + i * sizeof(CUdeviceptr),
                                   NULL, NULL};
      code->slots = slot;
    }
  }
}

static struct loaded_code *code_of(const struct action *action, struct gpu_code *all, const struct accgo_image *image) {
  struct loaded_code *code = all->loaded;
  while (code && code->image != image)
    code = code->next;
  if (!code) {
    code = allocate_record(sizeof *code);
    *code = (struct loaded_code){all->loaded, image, nvidia_load(action, image), NULL, 0};
    find_slots(action, code);
    all->device = action->device;
    all->loaded = code;
  }
  return code;
}

static struct loaded_function *function_of(const struct action *action, struct gpu_code *all,
                                           const struct accgo_kernel *kernel) {
  struct loaded_function *loaded = (struct loaded_function *)tree_find(&all->functions, kernel);
  if (loaded)
    return loaded;
  loaded = allocate_record(sizeof *loaded);
  loaded->code = code_of(action, all, nvidia_final_image(kernel->module->image));
  CUDA_CALL(action, cuModuleGetFunction, &loaded->function, loaded->code->module, kernel->name);
  CUDA_CALL(action, cuFuncGetAttribute, &loaded->most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            loaded->function);
  tree_insert(&all->functions, &loaded->node, kernel);
  return loaded;
}

int64_t nvidia_most_threads(const struct action *action, const struct accgo_kernel *kernel) {
  struct gpu_code *all = lock_code(action->device->number);
  int threads = function_of(action, all, kernel)->most_threads;
  pthread_mutex_unlock(&all->lock);
  return threads;
}

int64_t nvidia_ample_blocks(const struct action *action, const struct accgo_kernel *kernel, int64_t threads) {
  struct gpu_code *all = lock_code(action->device->number);
  struct loaded_function *loaded = function_of(action, all, kernel);
  if (loaded->measured_threads != threads) {
    loaded->measured_threads = (int)threads;
    CUDA_CALL(action, cuOccupancyMaxActiveBlocksPerMultiprocessor, &loaded->resident_blocks, loaded->function,
              (int)threads, (size_t)shared_bytes(kernel, threads));
  }
  int64_t resident = (int64_t)loaded->resident_blocks * gpu_of(action->device)->multiprocessors;
  pthread_mutex_unlock(&all->lock);
  return kernel->flags & ACCGO_REDUCES ? resident : resident * BLOCK_ROUNDS;
}

/* Null for a variable that must be present and is not. A routine that uses it then stops. */
static void *address_for(const struct action *at_once, struct global_slot *slot, uint64_t moment) {
  const struct accgo_global *global = slot->global;
  size_t size = (size_t)MAXIMUM(global->size, 1);
  void *memory = present_memory_at(at_once->device, global->host, size, moment);
  if (memory || global->flags & ACCGO_PRESENT)
    return memory;
  if (!slot->copy) {
    slot->copy = nvidia_allocate(at_once, size, global->host);
    if (!slot->copy)
      fail_on_data(at_once->device, at_once->site, acc_error_out_of_memory, global->name, global->host, size,
                   "does not fit: out of memory");
    submit(at_once, (struct operation){OPERATION_UPLOAD, slot->copy, global->host, (size_t)global->size, NULL});
  }
  return slot->copy;
}

static void set_slots(const struct action *action, struct loaded_code *code) {
  uint64_t moment = this_thread.running->moment;
  if (code->moment == moment + 1)
    return;
  code->moment = moment + 1;
  struct action at_once = {action->device, action->site, ACCGO_ASYNC_SYNC, NULL};
  for (struct global_slot *slot = code->slots; slot; slot = slot->next) {
    void *address = address_for(&at_once, slot, moment);
    if (address == slot->address)
      continue;
    if (slot->address) /* kernels on any stream may still be reading it */
      gpu_check(action, "cuCtxSynchronize", cuda.cuCtxSynchronize());
    slot->address = address;
    submit(&at_once, (struct operation){.kind = OPERATION_STORE, .target = slot->slot, .source = address});
  }
}

void nvidia_launch(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                   void **parameters) {
  struct gpu_code *all = lock_code(action->device->number);
  const struct loaded_function *loaded = function_of(action, all, kernel);
  set_slots(action, loaded->code);
  CUDA_CALL(action, cuLaunchKernel, loaded->function, (unsigned)grid->blocks, 1, 1, (unsigned)grid->threads, 1, 1,
            (unsigned)shared_bytes(kernel, grid->threads), nvidia_stream(action), parameters, NULL);
  pthread_mutex_unlock(&all->lock);
}

static void unload(struct device *device, struct loaded_code *code) {
  struct action action = {.device = device};
  gpu_enter(&action);
  CUDA_CALL(&action, cuModuleUnload, code->module);
  for (struct global_slot *slot; (slot = code->slots); free(slot)) {
    code->slots = slot->next;
    nvidia_release(device, slot->copy);
  }
}

void nvidia_unload_code(void) {
  for (int number = 0; number < MOST_DEVICES; number++) {
    struct gpu_code *all = lock_code(number);
    for (struct node *node; (node = all->functions.root); free(node))
      tree_remove(&all->functions, node);
    for (struct loaded_code *code; (code = all->loaded); free(code)) {
      all->loaded = code->next;
      unload(all->device, code);
    }
    pthread_mutex_unlock(&all->lock);
  }
}
