#include "calls.h"

/* A ring, in which deeper calls overwrite the outermost. */
static _Thread_local struct {
  struct call calls[16];
  size_t depth, oldest;
} stack;

int64_t check_host_push(struct check_site *site) {
  size_t depth = stack.depth++;
  stack.oldest = MINIMUM(stack.oldest, depth);
  if (depth - stack.oldest == COUNT_OF(stack.calls))
    stack.oldest++;
  stack.calls[depth % COUNT_OF(stack.calls)] = (struct call){site, __atomic_load_n(&timeline.now, __ATOMIC_RELAXED)};
  return (int64_t)depth;
}

void check_host_pop(int64_t mark) { stack.depth = (size_t)mark; }

const struct call *enclosing_call(size_t index) {
  if (stack.oldest + index >= stack.depth)
    return NULL;
  const struct call *call = &stack.calls[(stack.depth - 1 - index) % COUNT_OF(stack.calls)];
  return call->site ? call : NULL;
}

const struct call *call_from(location_t location) {
  for (size_t i = 0; enclosing_call(i); i++)
    if (is_in_same_function(site_location(enclosing_call(i)->site), location))
      return enclosing_call(i);
  return NULL;
}
