#include "tools.h"
#include "entry_points.h"
#include "error.h"
#include "library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#pragma weak acc_register_library

typedef __typeof__(acc_register_library) tool_entry;

static void start_tool(tool_entry *tool) {
  tool(rt_acc_callback_register, rt_acc_callback_unregister, rt_acc_prof_lookup);
}

/* libgomp, which OpenMP code brings in, has an acc_register_library that ends the process. */
static bool is_in_libgomp(tool_entry *tool) {
  void *marker = dlsym(RTLD_DEFAULT, "GOACC_parallel");
  Dl_info libgomp, owner;
  return marker && dladdr(marker, &libgomp) && dladdr((void *)tool, &owner) && libgomp.dli_fbase == owner.dli_fbase;
}

static void load_tool(const char *path) {
  void *library = open_library(path, RTLD_NOW);
  if (!library) {
    const char *reason = dlerror();
    fail(NULL, acc_error_system, "cannot load '%s' from ACC_PROFLIB: %s", path,
         reason ? reason : "the program is linked statically");
  }
  tool_entry *tool = (tool_entry *)dlsym(library, "acc_register_library");
  if (!tool || is_in_libgomp(tool))
    fail(NULL, acc_error_system, "'%s' from ACC_PROFLIB has no acc_register_library", path);
  if (tool != acc_register_library)
    start_tool(tool);
}

void load_tools(void) {
  if (acc_register_library && !is_in_libgomp(acc_register_library))
    start_tool(acc_register_library);
  const char *list = secure_getenv("ACC_PROFLIB");
  while (list) {
    list += strspn(list, "; \t");
    if (*list == '\0')
      break;
    size_t length = strcspn(list, ";");
    size_t trimmed = length;
    while (list[trimmed - 1] == ' ' || list[trimmed - 1] == '\t')
      trimmed--;
    char *path = memcpy(allocate_record(trimmed + 1), list, trimmed);
    load_tool(path);
    free(path);
    list += length;
  }
}
