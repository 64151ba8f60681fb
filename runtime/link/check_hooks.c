/* The symbols that code built with -fsanitize=acc calls. Each passes its call on to the copy that was elected. */
#include "../core/error.h"

#ifdef ACCGO_CHECKED
#include "../check/hooks.h"

static _Atomic(const struct hook_table *) elected_hooks;

static const struct hook_table *hooks(void) {
  if (!elected_hooks)
    elected_hooks = accgo1_checker();
  if (!elected_hooks)
    fail(NULL, acc_error_other, "a library that was built with -fsanitize=acc was loaded into a program that was not");
  return elected_hooks;
}

/* Where this copy is the elected one, a direct call lets the hook's fast path be inlined. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK(result, name, parameters, arguments)                                                                      \
  __attribute__((noinline, cold)) static result forward_##name parameters { return hooks()->name arguments; }          \
  __attribute__((weak, visibility("hidden"))) result accgo1_check_##name parameters {                                  \
    if (atomic_load_explicit(&elected_hooks, memory_order_relaxed) == &own_hooks)                                      \
      return check_##name arguments;                                                                                   \
    return forward_##name arguments;                                                                                   \
  }
#include "../check/hooks.def"
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
