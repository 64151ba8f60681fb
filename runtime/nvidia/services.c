/* Sets the variables through which the library of kernels finds the mailbox, and the routines that pointers stand for.
 */
#include "../core/modules.h"
#include "nvidia.h"

#include <stdio.h>
#include <string.h>

/* Returns null for a variable that the module lacks. */
static void *module_variable(const struct action *action, CUmodule module, const char *name) {
  CUdeviceptr address = 0;
  CUresult result = cuda.cuModuleGetGlobal(&address, NULL, module, name);
  if (result == CUDA_ERROR_NOT_FOUND)
    return NULL;
  gpu_check(action, "cuModuleGetGlobal", result);
  return (void *)(uintptr_t)address;
}

/* Each table starts with the pointer to the next. */
static void link_targets(const struct action *action, CUmodule module) {
  void *link = module_variable(action, module, "accgo1_targets");
  const struct accgo_image *image;
  for (size_t index = 0; link && (image = modules_image(index)); index++) {
    char name[64];
    snprintf(name, sizeof name, "%s_targets", image->name);
    bool is_first_of_name = true; /* one object may be in several libraries */
    for (size_t earlier = 0; earlier < index; earlier++)
      is_first_of_name &= strcmp(modules_image(earlier)->name, image->name) != 0;
    void *table = image->flags & ACCGO_HAS_TARGETS && is_first_of_name ? module_variable(action, module, name) : NULL;
    if (table) {
      submit_store(action, link, table);
      link = table;
    }
  }
}

void nvidia_provide_services(const struct action *action, CUmodule module, int64_t flags) {
  struct action synchronous = synchronous_action(action->device, action->site);
  void *mailbox = flags & ACCGO_USES_MAILBOX ? module_variable(action, module, "accgo1_mailbox") : NULL;
  if (mailbox)
    submit_store(&synchronous, mailbox, nvidia_mailbox(action));
  if (flags & ACCGO_CALLS_POINTERS)
    link_targets(&synchronous, module);
}
