#include "implicit.h"
#include "../core/constants.h"
#include "../core/present.h"
#include "../core/readable.h"

#include <string.h>

enum { BOTH_WAYS = ACCGO_TO | ACCGO_FROM };

/* For the one struct that a pointer is taken to point to. */
static bool is_missing_struct(struct device *device, const struct span *span) {
  if (!(span->flags & ACCGO_UNCERTAIN) || span->flags & ACCGO_INFERRED || span->size == 0)
    return false;
  if (present_first(device, span->host, span->size) || device->driver->owns(device, span->host))
    return false;
  return readable_bytes(span->host, 1) == 0;
}

static bool has_lasting_copy(struct device *device, const struct span *span) {
  bool is_implicit = span->flags & ACCGO_IMPLICIT && span->size > 0;
  return is_implicit && constant_memory(device, span->host, span->size) &&
         !present_first(device, span->host, span->size);
}

static void use_lasting_copy(struct device *device, struct span *span) {
  span->device_base = (char *)constant_memory(device, span->host, span->size) - (span->host - span->base);
  span->is_constant = true;
  span->size = 0;
}

/* Mapped by itself, such a struct would pass for all that is present of a range around it. */
static bool is_struct_in_range(struct device *device, const struct plan *plan, const struct span *span) {
  if (!(span->flags & ACCGO_UNCERTAIN) || span->flags & (ACCGO_INFERRED | ACCGO_PRESENT) || span->size == 0)
    return false;
  FOR_EACH_SPAN(range, plan) {
    bool overlaps = span->host < span_end(range) && range->host < span_end(span);
    if (range->flags & ACCGO_INFERRED && overlaps && !present_first(device, range->host, range->size))
      return true;
  }
  return false;
}

static bool is_one_way(const struct span *span) {
  const int64_t never_copied = ACCGO_PRESENT | ACCGO_NO_CREATE | ACCGO_ATTACH;
  if (span->is_table)
    return false;
  return span->flags & ACCGO_IMPLICIT && !(span->flags & never_copied) && (span->flags & BOTH_WAYS) != BOTH_WAYS;
}

static bool holds(const struct span *span, const char *address) {
  return span->size > 0 && (address == span->base || (span->host <= address && address <= span_end(span)));
}

/* The memory may be read-only, for all that the span's own name says. */
static void copy_both_ways(struct span *span) {
  span->flags |= span->flags & ACCGO_FROM ? ACCGO_TO : BOTH_WAYS | ACCGO_IF_CHANGED;
}

/* For a pointer with no range of its own, which may read or write anything in the span that it points to. */
static void share_with_pointer(struct plan *plan, const void *slot) {
  char *pointer;
  memcpy(&pointer, slot, sizeof pointer);
  FOR_EACH_SPAN(span, plan) {
    if (is_one_way(span) && holds(span, pointer))
      copy_both_ways(span);
  }
}

/* An inferred span is not mapped where a variable's own span covers it, so that one has to do its copying. */
static void share_with_ranges(const struct plan *plan, struct span *span) {
  FOR_EACH_SPAN(range, plan) {
    bool overlaps = span->host < span_end(range) && range->host < span_end(span);
    bool needs_more = range->flags & ~span->flags & BOTH_WAYS;
    if (range->flags & ACCGO_INFERRED && overlaps && needs_more)
      copy_both_ways(span);
  }
}

/* Whether an item's own span sees to it that what is written through its pointer comes back. */
static bool has_span(const struct plan *plan, int64_t item) {
  FOR_EACH_SPAN(span, plan) {
    if (item >= 0 && span->item == item && span->size > 0 && span->flags & (ACCGO_IMPLICIT | ACCGO_FROM))
      return true;
  }
  return false;
}

/* A pointer to attach may be the member of a struct that does not exist. */
static bool is_on_its_way_to_device(struct device *device, const struct plan *plan, const char *address) {
  FOR_EACH_SPAN(span, plan) {
    if (span->host <= address && address < span_end(span))
      return true;
  }
  return present_first(device, address, 1);
}

static void share_with_attached(struct device *device, struct plan *plan, const struct span *attach) {
  const char *first = (const char *)attach->pointer;
  if (attach->pointer_count == 0 && is_on_its_way_to_device(device, plan, first))
    share_with_pointer(plan, first);
  /* Looking at each pointer of a row against each span could take very long. */
  if (attach->pointer_count == 0 || present_first(device, first, 1))
    return;
  FOR_EACH_SPAN(span, plan) {
    if (is_one_way(span))
      copy_both_ways(span);
  }
}

static bool has_one_way_span(const struct plan *plan) {
  FOR_EACH_SPAN(span, plan) {
    if (is_one_way(span))
      return true;
  }
  return false;
}

void correct_implicit_spans(const struct action *action, struct plan *plan, const struct accgo_directive *directive,
                            const struct accgo_launch *launch) {
  struct device *device = action->device;
  pthread_mutex_lock(&device->lock);
  constants_load(action);
  FOR_EACH_SPAN(span, plan) {
    if (is_missing_struct(device, span))
      span->size = 0;
    else if (has_lasting_copy(device, span))
      use_lasting_copy(device, span);
    else if (is_struct_in_range(device, plan, span))
      span->flags |= ACCGO_INFERRED;
  }
  if (has_one_way_span(plan)) {
    FOR_EACH_SPAN(span, plan) {
      if (is_one_way(span) && !(span->flags & ACCGO_INFERRED))
        share_with_ranges(plan, span);
    }
    for (int64_t i = 0; i < launch->region->argument_count; i++) {
      const struct accgo_argument *argument = &launch->region->arguments[i];
      if (argument->flags & ACCGO_PRESENT && !has_span(plan, argument->item))
        share_with_pointer(plan, (const char *)launch->block + argument->offset);
    }
    FOR_EACH_SPAN(span, plan) {
      if (span->flags & ACCGO_ATTACH && !span_is_watch(span))
        share_with_attached(device, plan, span);
    }
    for (int64_t i = 0; i < directive->item_count; i++) {
      if (directive->items[i].flags & ACCGO_POINTER)
        share_with_pointer(plan, directive->items[i].address);
    }
  }
  pthread_mutex_unlock(&device->lock);
}
