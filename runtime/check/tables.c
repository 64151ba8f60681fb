#include "tables.h"
#include "causes.h"
#include "checker.h"
#include "suppressions.h"

#include <stdlib.h>

const struct hook_table own_hooks = {
#define HOOK(result, name, parameters, arguments) check_##name,
#include "hooks.def"
};

static void restart_in_child(void) {
  recursive_mutex_init(&checker_lock);
  causes_forget();
}

static void start_checker(void) {
  suppressions_load();
  pthread_atfork(checker_enter, checker_leave, restart_in_child);
  /* Registered first, so that it runs after the program's own handlers. */
  atexit(check_host_exit);
}

static const void *checker_hooks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_checker);
  return &own_hooks;
}

const struct checker_table checker_functions = {
    .hooks = checker_hooks,
    .allocated = checker_allocated,
    .released = checker_released,
    .declared = checker_declared,
    .allow = checker_allow,
    .locate = checker_locate,
    .mapped = checker_mapped,
    .unmapped = checker_unmapped,
    .updating = checker_updating,
    .pointer_kept = checker_pointer_kept,
    .selected = checker_selected,
    .add_caller = checker_add_caller,
};
