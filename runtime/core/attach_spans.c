#include "attach_spans.h"
#include "attach.h"
#include "present.h"
#include "readable.h"

static bool is_implicit_pointer(const struct span *span) { return span->pointer && span->flags & ACCGO_IMPLICIT; }
static bool may_change(const struct span *span) { return span->flags & ACCGO_ATTACH && span->flags & ACCGO_FROM; }

static bool attach_span(const struct action *action, const struct span *span) {
  if (!span->is_mapped)
    return span->size == 0 && attach_pointer(action, span->pointer);
  if (!attach_to(action, span->pointer, span->device_base))
    return false;
  if (span->owner)
    attachment_at(action->device, span->pointer)->member_references++;
  return true;
}

static void **pointer_in_row(const struct span *row, int64_t index) {
  return (void **)((char *)row->pointer + index * row->pointer_stride);
}

static int64_t readable_pointers(const struct span *row) {
  int64_t bytes = (int64_t)readable_bytes(row->pointer, (size_t)(row->pointer_count * row->pointer_stride));
  return (bytes + row->pointer_stride - 1) / row->pointer_stride;
}

/* Looking at a whole row of pointers costs about as much as copying it, so it is done only with that copy. */
static void attach_span_implicitly(const struct action *action, const struct span *span, uint64_t start) {
  void *value = span->is_mapped ? span->device_base : NULL;
  struct implicit_attach request = {span->name, span->pointer, value, may_change(span), start};
  if (span->pointer_count == 0) {
    attach_implicitly(action, &request);
    return;
  }
  const struct entry *holder = present_first(action->device, span->pointer, 1);
  if (!holder || holder->created_at <= start)
    return;
  for (int64_t i = 0, count = readable_pointers(span); i < count; i++) {
    request.pointer = pointer_in_row(span, i);
    attach_implicitly(action, &request);
  }
}

/* The part of a row that lies in the mapping of its array, which may start at any element. */
static struct span row_in_mapping(struct device *device, struct span row) {
  const char *first = (const char *)row.pointer;
  const struct node *base = tree_at_or_below(&device->table.by_base, first);
  bool is_in_first_element = base && (size_t)(first - base->key) < (size_t)row.pointer_stride;
  const struct entry *entry = present_target(device, is_in_first_element ? base->key : first);
  row.pointer_count = 0;
  if (!entry)
    return row;
  row.pointer = pointer_in_row(&row, (entry->host - first + row.pointer_stride - 1) / row.pointer_stride);
  row.pointer_count = (entry_end(entry) - (char *)row.pointer + row.pointer_stride - 1) / row.pointer_stride;
  return row;
}

static void watch_row(struct device *device, const struct span *span) {
  if (span->pointer_count <= 0)
    return;
  if (attachment_at(device, span->pointer) && attachment_at(device, pointer_in_row(span, span->pointer_count - 1)))
    return;
  for (int64_t i = 0, count = readable_pointers(span); i < count; i++)
    watch_pointer(device, pointer_in_row(span, i), true);
}

static void watch_span(struct device *device, const struct span *span) {
  if (span->pointer_count == 0) {
    watch_pointer(device, span->pointer, false);
    return;
  }
  struct span row = span->pointer_count == ACCGO_WHOLE_MAPPING ? row_in_mapping(device, *span) : *span;
  watch_row(device, &row);
}

/* Marks the target of a pointer that a region may move, or copy to another. */
static void mark_held(struct device *device, const struct span *span) {
  struct attachment *attachment = span->pointer_count == 0 ? attachment_at(device, span->pointer) : NULL;
  if (!attachment)
    return;
  attachment->may_change |= may_change(span);
  char *host = present_host_at(device, attachment->value, device->table.clock);
  struct entry *target = present_target(device, host ? host : attachment->host_value);
  if (target)
    target->may_be_held = true;
}

void attach_spans(const struct action *action, struct plan *plan, uint64_t start) {
  struct device *device = action->device;
  bool writes_pointers = false;
  FOR_EACH_SPAN(span, plan) {
    span->is_attached = span->pointer && !(span->flags & ACCGO_IMPLICIT) && attach_span(action, span);
    writes_pointers |= is_implicit_pointer(span) && (may_change(span) || span_is_watch(span));
  }
  FOR_EACH_SPAN(span, plan) {
    if (is_implicit_pointer(span) && !span_is_watch(span))
      attach_span_implicitly(action, span, start);
  }
  /* With a foreign table, pointers are detached after each region. */
  if (!writes_pointers || !device->table.has_implicit_attachments || device->driver->foreign_table)
    return;
  FOR_EACH_SPAN(span, plan) {
    if (span_is_watch(span))
      watch_span(device, span);
    if (is_implicit_pointer(span))
      mark_held(device, span);
  }
}
