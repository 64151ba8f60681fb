/* Data clauses as calls of libomptarget's mappers. */
#include "../core/attach.h"
#include "../core/error.h"
#include "../core/events.h"
#include "../core/present.h"
#include "../core/present_error.h"
#include "omptarget.h"

#include <stdlib.h>
#include <string.h>

static const int64_t mapper_flags = ACCGO_TO | ACCGO_FROM | ACCGO_DELETE | ACCGO_IMPLICIT | ACCGO_PRESENT | ACCGO_HOLD;

static struct data_event event_of(const struct span *span, const struct entry *entry) {
  return (struct data_event){span->name, span->flags & ACCGO_IMPLICIT, span->host, entry_translate(entry, span->host),
                             span->size};
}

/* Tools hear of a mapper's copy afterwards, since only then is it known that there was one. */
static void report_copy(const struct action *action, acc_event_t start, acc_event_t end, struct data_event data) {
  event_data(action, end, &data, event_data(action, start, &data, NULL));
}

/* A struct whose members were associated one by one is several entries, which no mapper takes at once. */
static bool is_in_pieces(const struct span *span, const struct entry *first) {
  return first->owner == OWNER_LOCAL && entry_end(first) < span_end(span);
}

static void create_mapping(const struct action *action, const struct span *span) {
  int64_t flags = span->flags & mapper_flags;
  /* map_enter makes these copies. */
  if (span->initial || span->flags & (ACCGO_ALWAYS | ACCGO_ALWAYS_TO))
    flags &= ~(int64_t)ACCGO_TO;
  omptarget_map(omptarget.begin, action, span, flags);
  char *memory = omptarget_lookup(action->device, span->host);
  if (!memory)
    fail_on_data(action->device, action->site, acc_error_other, span->name, span->host, span->size,
                 "got no copy from libomptarget, as under 'requires unified_shared_memory',");
  omptarget_reclaim(action->device, memory, span->size);
  struct entry *entry = present_insert(action->device, action->site, span, memory, NULL);
  entry_set_foreign_owner(entry, OWNER_FOREIGN);
  struct data_event data = event_of(span, entry);
  event_data(action, acc_ev_alloc, &data, NULL);
  event_data(action, acc_ev_create, &data, NULL);
  if (flags & ACCGO_TO) {
    entry->created_at = 0; /* so map_enter does not fill it again */
    report_copy(action, acc_ev_enqueue_upload_start, acc_ev_enqueue_upload_end, data);
  }
}

static void omptarget_enter(const struct action *action, const struct span *span) {
  const struct entry *entry = present_first(action->device, span->host, span->size);
  if (!entry)
    create_mapping(action, span);
  else if (!is_in_pieces(span, entry))
    omptarget_map(omptarget.begin, action, span, span->flags & mapper_flags);
}

struct saved_pointer {
  struct saved_pointer *next;
  void *place, *value;
};

static struct saved_pointer *save_pointer(void *place, struct saved_pointer *next) {
  struct saved_pointer *saved = allocate_record(sizeof *saved);
  *saved = (struct saved_pointer){next, place, NULL};
  memcpy(&saved->value, place, sizeof saved->value);
  return saved;
}

/* Saves the host's value of each pointer in a span that has a device address on the device. */
static struct saved_pointer *save_pointers(struct device *device, const struct span *span) {
  struct saved_pointer *saved = NULL;
  if (span->flags & ACCGO_POINTER)
    saved = save_pointer(span->host, saved);
  char *pointer = attachment_first(device, span->host, span_end(span));
  while (pointer) {
    saved = save_pointer(pointer, saved);
    /* attachment_first also finds a pointer that starts up to a pointer's size less one before the range. */
    pointer = attachment_first(device, pointer + 2 * sizeof(void *) - 1, span_end(span));
  }
  return saved;
}

/* Calls the end mapper. libomptarget does not know of OpenACC's attachments, and would copy device addresses to the
 * host, so the host's pointers are restored afterwards. */
static void end_mapping(const struct action *action, const struct span *span, int64_t flags) {
  struct saved_pointer *saved = flags & ACCGO_FROM ? save_pointers(action->device, span) : NULL;
  omptarget_map(omptarget.end, action, span, flags);
  for (struct saved_pointer *next; saved; saved = next) {
    next = saved->next;
    if (memcmp(saved->place, &saved->value, sizeof saved->value) != 0)
      memcpy(saved->place, &saved->value, sizeof saved->value);
    free(saved);
  }
}

/* Advances part to what a span downloads beyond the previous part. Returns false if that is nothing. */
static bool next_download(const struct span *span, struct span *part) {
  if (!span->is_mapped || !(span->flags & ACCGO_FROM))
    return false;
  char *host = MAXIMUM(span->host, part->host + part->size), *end = span_end(span);
  if (host >= end)
    return false;
  *part = *span;
  part->host = host;
  part->size = (size_t)(end - host);
  return true;
}

/* Unmaps several spans of one mapping. libomptarget downloads only the span that drops the last reference, whereas
 * OpenACC downloads them all. So an extra reference keeps the mapping while the spans drop theirs and are copied. */
static void end_together(const struct action *action, const struct span *first, const struct span *end) {
  omptarget_map(omptarget.begin, action, first, ACCGO_HOLD);
  for (const struct span *span = first; span != end; span++)
    if (span->is_mapped)
      end_mapping(action, span, span->flags & mapper_flags & ~(int64_t)ACCGO_FROM);
  struct span part = {.host = first->host};
  for (const struct span *span = first; span != end; span++)
    if (next_download(span, &part))
      end_mapping(action, &part, ACCGO_FROM | ACCGO_HOLD | OMPTARGET_MEMBER);
  end_mapping(action, first, ACCGO_HOLD);
}

/* Returns the end of the run of spans that share entries with the first. */
static const struct span *group_end(const struct action *action, const struct plan *plan, const struct span *first) {
  const char *start = present_first(action->device, first->host, 1)->host;
  const char *reach = first->host + 1;
  const struct span *end = first;
  for (const struct span *span = first; span != plan_end(plan); span++) {
    if (!span->is_mapped)
      continue;
    if (span->host < start || span->host >= reach)
      break;
    const struct entry *last = present_first(action->device, span_end(span) - 1, 1);
    reach = MAXIMUM(reach, entry_end(last));
    end = span + 1;
  }
  return end;
}

/* After libomptarget has unmapped some spans: raises the events of their downloads, and marks their entries as copied
 * and unreferenced, for map_exit to remove. */
static void record_unmapping(const struct action *action, const struct span *first, const struct span *end) {
  struct span part = {.host = first->host};
  for (const struct span *span = first; span != end; span++) {
    if (!span->is_mapped)
      continue;
    struct entry *entry = present_first(action->device, span->host, span->size);
    if (next_download(span, &part))
      report_copy(action, acc_ev_enqueue_download_start, acc_ev_enqueue_download_end, event_of(&part, entry));
    for (; entry; entry = present_next(entry, span_end(span))) {
      entry->structured = entry->dynamic = 0;
      entry->copied_until = entry_end(entry);
    }
  }
}

static void omptarget_exit(const struct action *action, const struct plan *plan) {
  for (const struct span *span = plan->spans, *end; span != plan_end(plan); span = end) {
    end = span + 1;
    const struct entry *entry = span->is_mapped ? present_first(action->device, span->host, span->size) : NULL;
    if (!entry || is_in_pieces(span, entry))
      continue;
    if (entry->owner == OWNER_LOCAL) {
      omptarget_map(omptarget.end, action, span, span->flags & mapper_flags);
      continue;
    }
    end = group_end(action, plan, span);
    if (end == span + 1)
      end_mapping(action, span, span->flags & mapper_flags);
    else
      end_together(action, span, end);
    if (!omptarget_lookup(action->device, span->host))
      record_unmapping(action, span, end);
  }
}

static void omptarget_update(const struct action *action, enum operation_kind kind, const struct span *part) {
  omptarget_map(omptarget.update, action, part, kind == OPERATION_UPLOAD ? ACCGO_TO : ACCGO_FROM);
}

static void omptarget_associate(const struct action *action, const struct entry *entry) {
  if (omptarget.associate(entry->host, entry->memory, entry->size, 0, action->device->number) != 0)
    fail_on_data(action->device, action->site, acc_error_present, entry->name, entry->host, entry->size,
                 "is refused by libomptarget");
}

static void omptarget_removed(const struct action *action, const struct entry *entry) {
  /* References remain only at a shutdown, which drops OpenACC's and leaves OpenMP's. */
  struct span span = {.name = entry->name, .host = entry->host, .size = entry->size};
  bool is_referenced = entry->structured + entry->dynamic > 0 && omptarget_is_current(entry);
  for (int64_t i = 0; is_referenced && i < entry->structured; i++)
    omptarget_map(omptarget.end, action, &span, ACCGO_HOLD);
  for (int64_t i = 1; is_referenced && entry->owner == OWNER_FOREIGN && i < entry->dynamic; i++)
    omptarget_map(omptarget.end, action, &span, 0);

  struct data_event data = event_of(&span, entry);
  if (entry->owner == OWNER_LOCAL)
    omptarget.disassociate(entry->host, action->device->number);
  else if (entry->owner == OWNER_FOREIGN)
    event_data(action, acc_ev_free, &data, NULL);
}

const struct foreign_table omptarget_table = {
    .refresh = omptarget_refresh,
    .find_section = omptarget_find_section,
    .enter = omptarget_enter,
    .exit = omptarget_exit,
    .update = omptarget_update,
    .associate = omptarget_associate,
    .removed = omptarget_removed,
};
