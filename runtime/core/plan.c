#include "plan.h"
#include "error.h"

#include <stdlib.h>
#include <string.h>

void plan_add(struct plan *plan, struct span span) {
  if (plan->count == plan->capacity) {
    plan->capacity = MAXIMUM(2 * plan->capacity, 8);
    struct span *spans = allocate_aligned(plan->capacity * sizeof span, _Alignof(struct span));
    if (plan->spans)
      memcpy(spans, plan->spans, plan->count * sizeof span);
    free(plan->spans);
    plan->spans = spans;
  }
  plan->spans[plan->count++] = span;
}

/* Of equal spans, one that can create the data goes before one that only finds it. */
static int span_rank(const struct span *span) {
  bool only_finds = span->flags & (ACCGO_PRESENT | ACCGO_NO_CREATE);
  bool is_implicit = span->flags & ACCGO_IMPLICIT;
  return 2 * only_finds + is_implicit;
}

static int compare_spans(const void *left, const void *right) {
  const struct span *a = left, *b = right;
  if (a->host != b->host)
    return (uintptr_t)a->host < (uintptr_t)b->host ? -1 : 1;
  if (a->size != b->size)
    return a->size > b->size ? -1 : 1;
  if (span_rank(a) != span_rank(b))
    return span_rank(a) - span_rank(b);
  return (a->item > b->item) - (a->item < b->item);
}

void plan_sort(struct plan *plan) {
  if (plan->count > 1)
    qsort(plan->spans, plan->count, sizeof *plan->spans, compare_spans);
}

void plan_release(struct plan *plan) {
  free(plan->spans);
  *plan = (struct plan){0};
}
