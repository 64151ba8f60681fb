/* Has the driver compile an object's PTX, joined to that of the routines which it still calls. */
#include "../core/environment.h"
#include "../core/modules.h"
#include "nvidia.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_GPU_HEAP = 256 << 20, DEFAULT_GPU_STACK = 8 << 10 };

static bool lists(const char *const *names, const char *name) {
  while (*names && strcmp(*names, name) != 0)
    names++;
  return *names != NULL;
}

const struct accgo_image *nvidia_final_image(const struct accgo_image *image) {
  const struct accgo_image *other;
  for (size_t i = 0; (other = modules_image(i)); i++)
    if (lists(other->parts, image->name))
      return other;
  return image;
}

static const struct accgo_image *image_with(const struct action *action, const char *routine) {
  const struct accgo_image *image;
  for (size_t i = 0; (image = modules_image(i)); i++)
    if (lists(image->exports, routine))
      return nvidia_final_image(image);
  fail(action->site, acc_error_other,
       "the routine '%.*s' has no code for the GPU: give its definition a 'routine' directive, and "
       "build that file with -acc=gpu",
       (int)strcspn(routine, "$"), routine);
}

struct image_set {
  size_t count;
  const struct accgo_image *images[];
};

static void add_with_imports(const struct action *action, struct image_set **set, const struct accgo_image *image) {
  size_t count = (*set)->count;
  for (size_t i = 0; i < count; i++)
    if ((*set)->images[i] == image)
      return;
  size_t size = sizeof **set + count * sizeof(void *);
  struct image_set *larger = memcpy(allocate_record(size + sizeof(void *)), *set, size);
  free(*set);
  larger->images[larger->count++] = image;
  *set = larger;
  for (const char *const *routine = image->imports; *routine; routine++)
    add_with_imports(action, set, image_with(action, *routine));
}

static int64_t flags_of(const struct image_set *set) {
  int64_t flags = 0;
  for (size_t i = 0; i < set->count; i++)
    flags |= set->images[i]->flags;
  return flags;
}

static bool can_be_linked(const struct accgo_image *image) {
  for (const char *const *routine = image->imports; *routine; routine++) {
    const struct accgo_image *other;
    size_t i = 0;
    while ((other = modules_image(i)) && !lists(other->exports, *routine))
      i++;
    if (!other)
      return false;
  }
  return true;
}

/* A pointer may lead to a routine of any file. */
static void add_targets(const struct action *action, struct image_set **set) {
  const struct accgo_image *image;
  for (size_t i = 0; (image = modules_image(i)); i++)
    if (image->flags & ACCGO_HAS_TARGETS && can_be_linked(nvidia_final_image(image)))
      add_with_imports(action, set, nvidia_final_image(image));
}

/* Another library's kernels may have fixed the heap's size. The region may still fit, so a refusal is no error. */
static void raise_limit(const struct action *action, CUlimit limit, const char *name, size_t wanted) {
  size_t present = 0;
  CUDA_CALL(action, cuCtxGetLimit, &present, limit);
  if (present < wanted && cuda.cuCtxSetLimit(limit, wanted) != CUDA_SUCCESS)
    warn_at(NULL, acc_error_out_of_memory, "the %s of nvidia device %d stays at %zu bytes: the driver refuses %zu",
            name, action->device->number, present, wanted);
}

/* The size is fixed once any module that uses the heap is loaded, the program's own CUDA code included. Until then it
 * takes no memory, so it is raised as early as possible. */
void nvidia_prepare_heap(const struct action *action) {
  const struct accgo_image *image;
  int64_t flags = 0;
  for (size_t i = 0; (image = modules_image(i)); i++)
    flags |= image->flags;
  if (flags & ACCGO_USES_HEAP)
    raise_limit(action, CU_LIMIT_MALLOC_HEAP_SIZE, "heap", environment_size("ACCGO_GPU_HEAP", DEFAULT_GPU_HEAP));
}

/* Every thread that the card can hold gets a stack, so a large one costs gigabytes. The driver works out the size
 * itself unless calls recurse or go through pointers. */
static void prepare_stack(const struct action *action, const struct image_set *set) {
  bool is_unbounded = flags_of(set) & ACCGO_RECURSES;
  bool has_several_files = set->count > 1 || set->images[0]->parts[0];
  if (!is_unbounded && !has_several_files)
    return;
  struct stack_use use = stack_use_of(set->images, set->count);
  size_t bytes = environment_size("ACCGO_GPU_STACK", DEFAULT_GPU_STACK + use.longest_chain);
  if (is_unbounded || use.recurses)
    raise_limit(action, CU_LIMIT_STACK_SIZE, "stack", bytes);
}

static void check_compilation(const struct action *action, const char *call, CUresult result, const char *log) {
  if (result == CUDA_SUCCESS)
    return;
  struct message message = {0};
  cuda_describe(&message, call, result);
  fail(action->site, acc_error_other, "the code of this region cannot be loaded on %s: %s%s%s",
       gpu_of(action->device)->name, message.text, log[0] ? "\n" : "", log);
}
#define CUDA_COMPILE(function, ...) check_compilation(action, #function, cuda.function(__VA_ARGS__), log)

CUmodule nvidia_load(const struct action *action, const struct accgo_image *image) {
  struct image_set *set = allocate_record(sizeof *set);
  add_with_imports(action, &set, image);
  if (flags_of(set) & ACCGO_CALLS_POINTERS)
    add_targets(action, &set);
  nvidia_prepare_heap(action); /* a library may have been opened since the GPU was */
  prepare_stack(action, set);

  char log[2048] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUmodule module = NULL;
  if (set->count == 1) {
    CUDA_COMPILE(cuModuleLoadDataEx, &module, image->ptx, COUNT_OF(options), options, values);
  } else {
    CUlinkState link = NULL;
    void *binary = NULL;
    size_t size;
    CUDA_COMPILE(cuLinkCreate, COUNT_OF(options), options, values, &link);
    for (size_t i = 0; i < set->count; i++) {
      const struct accgo_image *part = set->images[i];
      CUDA_COMPILE(cuLinkAddData, link, CU_JIT_INPUT_PTX, (void *)part->ptx, strlen(part->ptx) + 1, part->name, 0, NULL,
                   NULL);
    }
    CUDA_COMPILE(cuLinkComplete, link, &binary, &size);
    CUDA_COMPILE(cuModuleLoadDataEx, &module, binary, 0, NULL, NULL);
    CUDA_CALL(action, cuLinkDestroy, link);
  }
  nvidia_provide_services(action, module, flags_of(set));
  free(set);
  return module;
}
