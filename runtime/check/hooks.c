/* The symbols that checked code calls. Each passes its call on to the copy that was elected. */
#include "../src/error.h"
#include "checker.h"

#include <stdlib.h>

static const struct hook_table own_hooks = {
#define HOOK(result, name, parameters, arguments) check_##name,
#include "hooks.def"
};

static _Atomic(const struct hook_table *) elected_hooks;

pthread_mutex_t checker_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void restart_in_child(void) {
  recursive_mutex_init(&checker_lock);
  reports_forget();
}

static void start_checker(void) {
  pthread_atfork(checker_enter, checker_leave, restart_in_child);
  /* Registered first, so that it runs after the program's own handlers. */
  atexit(check_host_exit);
}

const void *checker_hooks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_checker);
  return &own_hooks;
}

static const struct hook_table *hooks(void) {
  if (!elected_hooks)
    elected_hooks = accgo1_checker();
  if (!elected_hooks)
    fail(NULL, acc_error_other,
         "a library that was built with -fsanitize=acc was loaded into a program that was not");
  return elected_hooks;
}

/* A direct call lets the quick paths be inlined here. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK(result, name, parameters, arguments)                                                  \
  __attribute__((noinline, cold)) static result forward_##name parameters {                        \
    return hooks()->name arguments;                                                                \
  }                                                                                                \
  __attribute__((weak, visibility("hidden"))) result accgo1_check_##name parameters {              \
    if (atomic_load_explicit(&elected_hooks, memory_order_relaxed) == &own_hooks)                  \
      return check_##name arguments;                                                               \
    return forward_##name arguments;                                                               \
  }
#include "hooks.def"
/* NOLINTEND(bugprone-macro-parentheses) */
