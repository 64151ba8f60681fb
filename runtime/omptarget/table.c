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

/* A struct whose members were lent one by one is several entries, which no mapper takes at once. */
static bool is_in_pieces(const struct span *span, const struct entry *first) {
  return first->keeper == KEPT_HERE && entry_end(first) < span->host + span->size;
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
  entry_entrust(entry, KEPT_THERE);
  struct data_event data = event_of(span, entry);
  event_data(action, acc_ev_alloc, &data, NULL);
  event_data(action, acc_ev_create, &data, NULL);
  if (flags & ACCGO_TO) {
    entry->born = 0; /* so map_enter does not fill it again */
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

/* libomptarget does not know of OpenACC's attachments, and would bring device addresses back. */
static void end_mapping(const struct action *action, const struct span *span, int64_t flags) {
  struct saved_pointer *saved = NULL;
  const char *end = span->host + span->size;
  if (flags & ACCGO_FROM && span->flags & ACCGO_POINTER)
    saved = save_pointer(span->host, saved);
  for (char *at = span->host; flags & ACCGO_FROM && (at = attachment_first(action->device, at, end));
       at += 2 * sizeof(void *) - 1)
    saved = save_pointer(at, saved);
  omptarget_map(omptarget.end, action, span, flags);
  for (struct saved_pointer *next; saved; saved = next) {
    next = saved->next;
    if (memcmp(saved->place, &saved->value, sizeof saved->value) != 0)
      memcpy(saved->place, &saved->value, sizeof saved->value);
    free(saved);
  }
}

/* Takes the part of a span that is to be copied back and lies after the last such part. */
static bool next_download(const struct span *span, struct span *part) {
  if (!span->is_counted || !(span->flags & ACCGO_FROM))
    return false;
  char *host = MAXIMUM(span->host, part->host + part->size), *end = span->host + span->size;
  if (host >= end)
    return false;
  *part = *span;
  part->host = host;
  part->size = (size_t)(end - host);
  return true;
}

/* libomptarget copies back only the span that ends an entry, and OpenACC all those of the
 * directive. So one more reference holds the entry while they are counted out, then copied. */
static void end_together(const struct action *action, const struct span *first, const struct span *end) {
  omptarget_map(omptarget.begin, action, first, ACCGO_HOLD);
  for (const struct span *span = first; span != end; span++)
    if (span->is_counted)
      end_mapping(action, span, span->flags & mapper_flags & ~(int64_t)ACCGO_FROM);
  struct span part = {.host = first->host};
  for (const struct span *span = first; span != end; span++)
    if (next_download(span, &part))
      end_mapping(action, &part, ACCGO_FROM | ACCGO_HOLD | OMPTARGET_MEMBER);
  end_mapping(action, first, ACCGO_HOLD);
}

/* Returns the end of the run of spans that share entries with the first. */
static const struct span *group_end(const struct action *action, const struct plan *plan, const struct span *first) {
  const char *start = present_first(action->device, first->host, 1)->host, *reach = first->host + 1;
  const struct span *end = first;
  for (const struct span *span = first; span != plan_end(plan); span++) {
    if (!span->is_counted)
      continue;
    if (span->host < start || span->host >= reach)
      break;
    const struct entry *last = present_first(action->device, span->host + span->size - 1, 1);
    reach = MAXIMUM(reach, entry_end(last));
    end = span + 1;
  }
  return end;
}

static void note_departure(const struct action *action, const struct span *first, const struct span *end) {
  struct span part = {.host = first->host};
  for (const struct span *span = first; span != end; span++) {
    if (!span->is_counted)
      continue;
    struct entry *entry = present_first(action->device, span->host, span->size);
    if (next_download(span, &part))
      report_copy(action, acc_ev_enqueue_download_start, acc_ev_enqueue_download_end, event_of(&part, entry));
    for (; entry; entry = present_next(entry, span->host + span->size)) {
      entry->structured = entry->dynamic = 0;
      entry->copied_until = entry_end(entry);
    }
  }
}

static void omptarget_exit(const struct action *action, const struct plan *plan) {
  for (const struct span *span = plan->spans, *end; span != plan_end(plan); span = end) {
    end = span + 1;
    const struct entry *entry = span->is_counted ? present_first(action->device, span->host, span->size) : NULL;
    if (!entry || is_in_pieces(span, entry))
      continue;
    if (entry->keeper == KEPT_HERE) {
      omptarget_map(omptarget.end, action, span, span->flags & mapper_flags);
      continue;
    }
    end = group_end(action, plan, span);
    if (end == span + 1)
      end_mapping(action, span, span->flags & mapper_flags);
    else
      end_together(action, span, end);
    if (!omptarget_lookup(action->device, span->host))
      note_departure(action, span, end);
  }
}

static void omptarget_update(const struct action *action, enum operation_kind kind, const struct span *part) {
  omptarget_map(omptarget.update, action, part, kind == OPERATION_UPLOAD ? ACCGO_TO : ACCGO_FROM);
}

static void omptarget_lend(const struct action *action, const struct entry *entry) {
  if (omptarget.associate(entry->host, entry->memory, entry->size, 0, action->device->number) != 0)
    fail_on_data(action->device, action->site, acc_error_present, entry->name, entry->host, entry->size,
                 "is refused by libomptarget");
}

static void omptarget_withdraw(const struct action *action, const struct entry *entry) {
  /* References remain only at a shutdown, which ends OpenACC's and leaves OpenMP's. */
  struct span span = {.name = entry->name, .host = entry->host, .size = entry->size};
  bool is_referenced = entry->structured + entry->dynamic > 0 && omptarget_is_current(entry);
  for (int64_t i = 0; is_referenced && i < entry->structured; i++)
    omptarget_map(omptarget.end, action, &span, ACCGO_HOLD);
  for (int64_t i = 1; is_referenced && entry->keeper == KEPT_THERE && i < entry->dynamic; i++)
    omptarget_map(omptarget.end, action, &span, 0);

  struct data_event data = event_of(&span, entry);
  if (entry->keeper == KEPT_HERE)
    omptarget.disassociate(entry->host, action->device->number);
  else if (entry->keeper == KEPT_THERE)
    event_data(action, acc_ev_free, &data, NULL);
}

const struct foreign_table omptarget_table = {
    .refresh = omptarget_refresh,
    .find_section = omptarget_find_section,
    .enter = omptarget_enter,
    .exit = omptarget_exit,
    .update = omptarget_update,
    .lend = omptarget_lend,
    .withdraw = omptarget_withdraw,
};
