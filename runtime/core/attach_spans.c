#include "attach_spans.h"
#include "attach.h"
#include "constants.h"
#include "descriptor.h"
#include "present.h"
#include "queue.h"
#include "readable.h"

static bool has_end(const struct span *span) {
  bool is_first_level = span->item >= 0 || span->flags & ACCGO_ATTACH;
  return span->flags & ACCGO_HAS_END && is_first_level;
}

/* A program cannot name a container's own pointers, so no clause counts as attaching them. */
static bool is_implicit_pointer(const struct span *span) {
  return span->pointer && (span->flags & ACCGO_IMPLICIT || has_end(span));
}

static bool may_change(const struct span *span) { return span->flags & ACCGO_ATTACH && span->flags & ACCGO_FROM; }

/* Gives the device's copy of a descriptor all but its address. */
static void copy_descriptor(const struct action *action, const struct descriptor *descriptor) {
  char *host = (char *)&descriptor->element_size;
  size_t size = (size_t)((const char *)&descriptor->dimensions[descriptor->rank] - host);
  size += descriptor->extra & DESCRIPTOR_HAS_TYPE ? sizeof(void *) : 0;
  if (present_check(action->device, host, size) == PRESENCE_WHOLE)
    device_move_bytes(action, OPERATION_UPLOAD, entry_translate(present_first(action->device, host, 1), host), host,
                      size);
}

static bool attach_span(const struct action *action, const struct span *span) {
  if (span->flags & ACCGO_DESCRIPTOR && present_first(action->device, span->pointer, 1))
    copy_descriptor(action, (const struct descriptor *)span->pointer);
  if (!span->is_mapped)
    return span->size == 0 && attach_pointer(action, span->pointer);
  if (!attach_to(action, span->pointer, span->device_base))
    return false;
  if (span->owner)
    attachment_at(action->device, span->pointer)->member_references++;
  return true;
}

static void attach_with_end(const struct action *action, const struct span *span,
                            const struct implicit_attach *request) {
  attach_implicitly(action, request);
  /* An end that a region swaps with another could be turned back only if it were in present data. */
  if (has_end(span) && !request->may_change)
    attach_end(action, *request);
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
    attach_with_end(action, span, &request);
    return;
  }
  const struct entry *holder = present_first(action->device, span->pointer, 1);
  if (!holder || holder->created_at <= start)
    return;
  for (int64_t i = 0, count = readable_pointers(span); i < count; i++) {
    request.pointer = pointer_in_row(span, i);
    attach_with_end(action, span, &request);
  }
}

/* Whether a region can find an implicit pointer in the data that a span is in. */
static bool has_implicit_pointer(struct device *device, const struct span *span) {
  const struct entry *data = span->is_mapped ? present_first(device, span->host, span->size) : NULL;
  const struct entry *holder = span->pointer ? present_first(device, span->pointer, 1) : NULL;
  return (data && (data->has_implicit_pointer || data->is_watched)) ||
         (holder && (holder->has_implicit_pointer || holder->is_watched));
}

static void watch_data(struct device *device, const struct plan *plan, const struct span *span) {
  struct entry *entry = present_target(device, span->pointer);
  if (!entry)
    return;
  entry->has_packed_pointers |= (span->flags & ACCGO_UNCERTAIN) != 0;
  if (entry->is_watched)
    return;
  entry->is_watched = constants_are_copied(device);
  FOR_EACH_SPAN(source, plan) {
    entry->is_watched = entry->is_watched || has_implicit_pointer(device, source);
  }
}

/* A pointer that a region writes may end up at the target of any that the region reads. */
static void note_moving_pointer(struct device *device, const struct plan *plan, void **pointer) {
  FOR_EACH_SPAN(span, plan) {
    bool is_single = is_implicit_pointer(span) && span->flags & ACCGO_ATTACH && span->pointer_count == 0;
    const struct attachment *attachment = is_single ? attachment_at(device, span->pointer) : NULL;
    if (!attachment)
      continue;
    char *host = present_host_at(device, attachment->value, device->table.clock);
    struct entry *target = present_target(device, host ? host : attachment->host_value);
    if (target)
      add_moving_pointer(target, pointer);
  }
}

void attach_spans(const struct action *action, struct plan *plan, uint64_t start) {
  struct device *device = action->device;
  FOR_EACH_SPAN(span, plan) {
    span->is_attached = span->pointer && !is_implicit_pointer(span) && attach_span(action, span);
  }
  FOR_EACH_SPAN(span, plan) {
    if (is_implicit_pointer(span) && !span_is_watch(span))
      attach_span_implicitly(action, span, start);
  }
  /* With a foreign table, pointers are detached after each region. */
  if (device->driver->foreign_table)
    return;
  FOR_EACH_SPAN(span, plan) {
    if (is_implicit_pointer(span) && span_is_watch(span))
      watch_data(device, plan, span);
    else if (is_implicit_pointer(span) && may_change(span) && span->pointer_count == 0)
      note_moving_pointer(device, plan, span->pointer);
  }
}
