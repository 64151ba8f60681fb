/* On entry, a directive adds references (creating what is absent), zeroes, uploads and attaches. On exit it drops
 * references, detaches, downloads, and removes the entries that have no reference left. Each step is done for all of
 * the spans before the next, so the order of the clauses does not matter. */
#include "mapping.h"
#include "attach.h"
#include "attach_spans.h"
#include "checker_table.h"
#include "foreign_table.h"
#include "present.h"
#include "present_error.h"
#include "queue.h"
#include "readable.h"
#include "row_groups.h"
#include "transfer.h"

#include <stdlib.h>
#include <string.h>

static struct entry *first_entry(const struct action *action, const struct span *span) {
  return span->size > 0 ? present_first(action->device, span->host, span->size) : NULL;
}

/* A span covers several entries when it is a struct whose members were mapped one by one. */
#define FOR_EACH_ENTRY(entry, action, span)                                                                            \
  for (struct entry * (entry) = first_entry(action, span); (entry); (entry) = present_next(entry, span_end(span)))

static bool is_inferred(const struct span *span) { return span->flags & ACCGO_INFERRED; }

/* For a span that is one pointer: whether a region can use the pointer's value. */
static bool has_present_target(const struct action *action, const struct span *span) {
  void *target;
  memcpy(&target, span->host, sizeof target);
  return !target || present_translate(action->device, target) || action->device->driver->owns(action->device, target);
}

static bool is_in_one_reserved_block(const struct action *action, const struct span *span) {
  const struct block *block = present_reserved(action->device, span->host, span->size);
  FOR_EACH_ENTRY(entry, action, span) {
    if (entry->block != block)
      return false;
  }
  return block != NULL;
}

/* Adds entries for the parts of a span that have none. */
static void create_gaps(const struct action *action, const struct span *span) {
  for (char *at = span->host; at < span_end(span);) {
    const struct entry *next = present_first(action->device, at, (size_t)(span_end(span) - at));
    char *stop = next ? next->host : span_end(span);
    if (stop > at)
      present_add(action, span, at, (size_t)(stop - at), NULL);
    at = next ? entry_end(next) : stop;
  }
}

static void narrow_to_first_entry(const struct action *action, struct span *span) {
  const struct entry *entry = first_entry(action, span);
  char *end = MINIMUM(span_end(span), entry_end(entry));
  span->host = MAXIMUM(span->host, entry->host);
  span->size = (size_t)(end - span->host);
}

/* Like present_check, for a span that the compiler added. A foreign table may hold a section in the middle of the span,
 * which can only be found through the pointer that it was mapped by. */
static enum presence check_implicit(struct device *device, const struct span *span) {
  const struct foreign_table *foreign = device->driver->foreign_table;
  enum presence presence = present_check(device, span->host, span->size);
  if (presence == PRESENCE_NONE && foreign && foreign->find_section(device, span->host))
    presence = present_check(device, span->host, span->size);
  return presence;
}

/* A GPU's driver would crash in the copy. */
static void require_host_memory(const struct action *action, const struct span *span, size_t size) {
  bool is_copied = span->flags & (ACCGO_TO | ACCGO_FROM) && !(span->flags & ACCGO_UNCERTAIN) && !span->initial;
  if (action->device->driver->kind != ACCGO_SIM || !is_copied || readable_bytes(span->host, size) == size)
    return;
  fail_on_data(action->device, action->site, acc_error_invalid_data_section, span->name, span->host, size,
               is_inferred(span) ? "is the range that the loops reach, but runs off its array, so it cannot be put"
                                 : "runs off its array, so it cannot be put");
}

/* A flexible array member must follow its header on the device too, though that was mapped with no room for it. */
static void make_room_for_tail(const struct action *action, const struct span *span) {
  struct device *device = action->device;
  const struct entry *header = present_first(device, span->parent, (size_t)(span->host - span->parent));
  if (!header || present_reserved(device, span->host, span->size))
    return;
  struct block *block = header->block;
  if (!block || block->host != span->parent || device->driver->foreign_table)
    fail_on_presence(action, span, PRESENCE_SCATTERED);
  const char *old = block->memory;
  size_t old_size = block->size;
  present_grow(action, span, block);
  attachments_follow(action, old, old_size, block->memory);
}

/* Whether all that is present of a span is its bases and members, which have mapped themselves. */
static bool holds_only_objects(const struct action *action, const struct span *span) {
  const struct block *reserved = present_reserved(action->device, span->host, span->size);
  FOR_EACH_ENTRY(entry, action, span) {
    const struct block *block = entry->block;
    if (!block || !block->is_object)
      return false;
    if (reserved ? block != reserved : block->host < span->host || block->host + block->size > span_end(span))
      return false;
  }
  return !action->device->driver->foreign_table;
}

static void gather_objects(const struct action *action, const struct span *span) {
  struct block *block = present_reserve(action, span);
  struct action at_once = synchronous_action(action->device, action->site);
  FOR_EACH_ENTRY(entry, action, span) {
    const char *old = entry->memory;
    present_move(action, entry, block);
    attachments_follow(&at_once, old, entry->size, entry->memory);
  }
}

/* Creates what the span lacks, or stops the program. Returns false if the span is to be skipped. */
static bool make_present(const struct action *action, struct span *span) {
  struct device *device = action->device;
  bool is_implicit = span->flags & ACCGO_IMPLICIT;
  const struct foreign_table *foreign = device->driver->foreign_table;
  enum presence presence = is_implicit ? check_implicit(device, span) : present_check(device, span->host, span->size);
  if (presence == PRESENCE_WHOLE)
    return true;
  bool only_finds = span->flags & (ACCGO_PRESENT | ACCGO_NO_CREATE);
  if (presence != PRESENCE_NONE && !only_finds && holds_only_objects(action, span)) {
    if (!is_in_one_reserved_block(action, span))
      gather_objects(action, span);
    create_gaps(action, span);
    return true;
  }
  if (presence != PRESENCE_NONE && is_implicit) {
    if (!(span->flags & ACCGO_NO_CREATE) && is_in_one_reserved_block(action, span))
      create_gaps(action, span);
    else
      narrow_to_first_entry(action, span);
    return true;
  }
  bool is_device_memory = is_implicit && span->shared_size == 0 && device->driver->owns(device, span->host);
  if (span->flags & ACCGO_NO_CREATE || is_device_memory)
    return false;
  if (span->flags & ACCGO_PRESENT && span->flags & ACCGO_POINTER && has_present_target(action, span))
    return false;
  if (span->flags & ACCGO_PRESENT || presence != PRESENCE_NONE)
    fail_on_presence(action, span, presence);
  require_host_memory(action, span, span->size);
  if (span->is_tail)
    make_room_for_tail(action, span);
  /* A foreign table creates the entry itself, unless that needs what it cannot do: keeping a struct's members at their
   * offsets, translating a pointer, or comparing before a download. */
  bool needs_own_entry = !foreign || span->parent || span->flags & (ACCGO_POINTER | ACCGO_IF_CHANGED) ||
                         present_reserved(device, span->host, span->size);
  if (needs_own_entry)
    present_add(action, span, span->host, span->size, NULL);
  return true;
}

static void add_reference(const struct action *action, struct span *span) {
  span->is_mapped = span->size > 0 && make_present(action, span);
  if (!span->is_mapped)
    return;
  if (action->device->driver->foreign_table)
    action->device->driver->foreign_table->enter(action, span);
  struct entry *first = first_entry(action, span);
  span->device_base = entry_translate(first, span->base);
  present_add_alias(first, span->base);
  FOR_EACH_ENTRY(entry, action, span) {
    if (span->flags & ACCGO_HOLD)
      entry->structured++;
    else
      entry->dynamic++;
    entry->copied_until = entry->host;
  }
  first->is_table |= span->is_table && first->size == span->size;
}

/* Whether any section that was inferred for a pointer is already present, even in part. */
static bool is_mapped_otherwise(const struct action *action, const struct plan *plan, const struct span *section) {
  if (section->item < 0) /* a row has only one */
    return section->size > 0 && check_implicit(action->device, section) != PRESENCE_NONE;
  FOR_EACH_SPAN(span, plan) {
    if (is_inferred(span) && span->base == section->base && span->size > 0 &&
        check_implicit(action->device, span) != PRESENCE_NONE)
      return true;
  }
  return false;
}

static bool should_map_inferred(const struct action *action, const struct span *span) {
  return is_inferred(span) && span->size > 0 && !(span->flags & ACCGO_NO_CREATE) &&
         !action->device->driver->owns(action->device, span->host);
}

/* Makes one entry for an inferred span and those that overlap it, so that two pointers into one array are as far apart
 * on the device as on the host. */
static void create_with_overlapping(const struct action *action, const struct plan *plan, const struct span *first) {
  char *end = span_end(first);
  for (const struct span *span = first; span != plan_end(plan) && span->host < end; span++)
    if (should_map_inferred(action, span))
      end = MAXIMUM(end, span_end(span));
  present_add(action, first, first->host, (size_t)(end - first->host), NULL);
}

/* Stops the program if an inferred span runs from absent data into present data, and its pointer would be taken for
 * one to a neighbour's. */
static void require_own_mapping(const struct action *action, const struct span *span) {
  struct device *device = action->device;
  bool is_partly_present = span->size > 0 && present_check(device, span->host, span->size) == PRESENCE_PARTIAL;
  if (is_partly_present && present_is_only_near(device, span->base))
    fail_on_presence(action, span, PRESENCE_PARTIAL);
}

/* Every row gets the range of the longest, so a short one may run into a neighbour's data. */
static void stop_row_at_neighbour(struct device *device, struct span *row) {
  const struct entry *entry = row->size > 0 ? present_first(device, row->host, row->size) : NULL;
  if (entry && entry->host > row->host && !present_target(device, row->base))
    row->size = (size_t)(entry->host - row->host);
}

static void add_inferred_references(const struct action *action, struct plan *plan) {
  FOR_EACH_SPAN(span, plan) {
    if (is_inferred(span) && span->item < 0)
      stop_row_at_neighbour(action->device, span);
    if (!is_inferred(span) || !is_mapped_otherwise(action, plan, span))
      continue;
    if (span->item >= 0)
      require_own_mapping(action, span);
    span->flags = (span->flags & ~(ACCGO_TO | ACCGO_FROM)) | ACCGO_NO_CREATE;
  }
  FOR_EACH_SPAN(span, plan) {
    if (!is_inferred(span))
      continue;
    if (should_map_inferred(action, span) && present_check(action->device, span->host, span->size) != PRESENCE_WHOLE)
      require_host_memory(action, span, span->size);
    if (should_map_inferred(action, span) && !first_entry(action, span))
      create_with_overlapping(action, plan, span);
    /* An inferred section may be wider than what the region uses, so it is no error if only part is present. The span
     * is then skipped, and the launch looks the pointer up. */
    enum presence presence = present_check(action->device, span->host, span->size);
    if (presence == PRESENCE_WHOLE)
      add_reference(action, span);
    else if (presence == PRESENCE_SCATTERED && span->is_table)
      fail_on_presence(action, span, presence);
  }
}

/* Here and in copy_in, start is the table's clock before the directive, so any later entry is new. */
static void zero_new_part(const struct action *action, const struct span *span, uint64_t start) {
  FOR_EACH_ENTRY(entry, action, span) {
    char *host = MAXIMUM(span->host, entry->host);
    char *end = MINIMUM(span_end(span), entry_end(entry));
    if (entry->created_at > start)
      submit(action, (struct operation){
                         .kind = OPERATION_ZERO, .target = entry_translate(entry, host), .size = (size_t)(end - host)});
  }
}

/* Copies a span's part of an entry, less what earlier spans of the directive have copied. */
static void copy_once(const struct action *action, enum operation_kind kind, const struct span *span,
                      struct entry *entry) {
  char *host = MAXIMUM(span->host, entry->copied_until);
  char *end = MINIMUM(span_end(span), entry_end(entry));
  if (host < end) {
    entry->copied_until = end;
    transfer_span(action, kind, span, entry, host, end);
  }
}

static void copy_in(const struct action *action, struct span *span, uint64_t start) {
  bool always = span->flags & (ACCGO_ALWAYS | ACCGO_ALWAYS_TO);
  FOR_EACH_ENTRY(entry, action, span) {
    bool is_new = entry->created_at > start;
    if (always || is_new)
      copy_once(action, OPERATION_UPLOAD, span, entry);
    span->is_new_copy = is_new && entry->host == span->host && entry->size == span->size;
  }
}

/* Data that was present before the directive is not copied back by it. */
static void prepare_to_find_changes(const struct action *action, struct span *span, uint64_t start) {
  const struct entry *entry = first_entry(action, span);
  if (entry->created_at > start && span_end(span) <= entry_end(entry))
    remember_contents(action, span, entry);
}

/* Stops the program unless the runs of each section with holes have kept their distances. */
static void require_runs_together(const struct action *action, const struct plan *plan) {
  FOR_EACH_SPAN(first, plan) {
    if (!first->is_run || !first->is_mapped || first->item < 0)
      continue;
    FOR_EACH_SPAN(run, plan) {
      if (run->is_run && run->is_mapped && run->base == first->base && run->device_base != first->device_base)
        fail_on_presence(action, run, PRESENCE_SCATTERED);
    }
  }
}

/* Recycled memory may hold old device addresses, which would pass for pointers that the program has set. */
static bool needs_clearing(const struct action *action, const struct span *span) {
  enum { LARGEST_STRUCT = 4096 };
  bool is_only_created = !(span->flags & (ACCGO_TO | ACCGO_FROM));
  return action->device->driver->recycles_memory && is_only_created && span->size <= LARGEST_STRUCT;
}

/* Whether an implicit span is a part of an inferred one, as a reference to one of its elements is. If it were mapped
 * first, the other would seem to have been taken care of. */
static bool is_in_inferred(const struct plan *plan, const struct span *span) {
  if (!(span->flags & ACCGO_IMPLICIT) || is_inferred(span) || span->item < 0 || span->size == 0)
    return false;
  for (const struct span *range = plan->spans; range != span; range++)
    if (is_inferred(range) && range->size > span->size && span_end(range) >= span_end(span))
      return true;
  return false;
}

static void enter_spans(const struct action *action, struct plan *plan) {
  uint64_t start = action->device->table.clock;
  row_groups_assign(action, plan);
  FOR_EACH_SPAN(span, plan) {
    span->is_deferred = is_in_inferred(plan, span);
    if (!is_inferred(span) && !span->is_deferred)
      add_reference(action, span);
  }
  add_inferred_references(action, plan);
  FOR_EACH_SPAN(span, plan) {
    if (span->is_deferred)
      add_reference(action, span);
  }
  row_groups_unassign(action->device, plan);
  require_runs_together(action, plan);
  FOR_EACH_SPAN(span, plan) {
    if (span->is_mapped && (span->flags & ACCGO_ZERO || needs_clearing(action, span)))
      zero_new_part(action, span, start);
  }
  FOR_EACH_SPAN(span, plan) {
    if (span->is_mapped && span->flags & ACCGO_TO)
      copy_in(action, span, start);
  }
  FOR_EACH_SPAN(span, plan) {
    if (span->is_mapped && span->flags & ACCGO_UNCERTAIN && span->flags & ACCGO_FROM)
      prepare_to_find_changes(action, span, start);
  }
  /* Pointers are stored over what has been copied, so a driver can join the stores only if they come by themselves. */
  action_flush(action);
  attach_spans(action, plan, start);
}

/* Carries out the spans as one batch. The caller waits for it if its own action is batched. */
static void map_in_batch(const struct action *action, struct plan *plan,
                         void (*map)(const struct action *, struct plan *)) {
  if (plan->count == 0)
    return;
  struct action batch = batched_action(*action);
  pthread_mutex_lock(&action->device->lock);
  map(&batch, plan);
  if (action->is_batched)
    action_flush(action);
  else
    action_complete(action);
  pthread_mutex_unlock(&action->device->lock);
}

void map_enter(const struct action *action, struct plan *plan) { map_in_batch(action, plan, enter_spans); }

static void drop_structured_reference(const struct action *action, const struct span *span) {
  FOR_EACH_ENTRY(entry, action, span) {
    if (entry->structured > 0)
      entry->structured--;
    entry->copied_until = entry->host;
  }
}

/* For exit data and update: stops the program if a span is partly present, or is absent and must not be. Returns
 * whether it is present. */
static bool require_all_or_none(const struct action *action, const struct span *span) {
  enum presence presence = present_check(action->device, span->host, span->size);
  if (presence == PRESENCE_PARTIAL || (presence == PRESENCE_NONE && span->flags & ACCGO_PRESENT))
    fail_on_presence(action, span, presence);
  return presence != PRESENCE_NONE;
}

static void drop_dynamic_reference(const struct action *action, struct span *span) {
  span->is_attached = span->pointer && span->size == 0;
  if (span->size == 0)
    return;
  span->is_mapped = require_all_or_none(action, span);
  FOR_EACH_ENTRY(entry, action, span) {
    int64_t least = entry->block ? 0 : 1; /* only acc_unmap_data undoes acc_map_data */
    int64_t foreign_references = entry->owner == OWNER_LOCAL ? 0 : 1;
    bool was_entered = entry->dynamic > foreign_references;
    if (span->pointer && (was_entered || entry_is_unreferenced(entry)))
      span->is_attached = true;
    if (entry->dynamic > least)
      entry->dynamic = span->flags & ACCGO_DELETE ? least : entry->dynamic - 1;
    entry->copied_until = entry->host;
  }
}

static void detach_span(const struct action *action, const struct span *span) {
  /* However often it was attached, a pointer must not outlive what finalize deletes. */
  const struct entry *target = first_entry(action, span);
  bool immediately = span->flags & ACCGO_DELETE && (!target || entry_is_unreferenced(target));
  bool outlives_region = span->flags & ACCGO_HOLD && target && !entry_is_unreferenced(target);
  if (!outlives_region || !detach_lazily(action->device, span->pointer))
    detach_pointer(action, span->pointer, immediately);
}

/* Returns whether it copied anything. */
static bool copy_out(const struct action *action, const struct span *span) {
  bool always = span->flags & (ACCGO_ALWAYS | ACCGO_ALWAYS_FROM), has_copied = false;
  FOR_EACH_ENTRY(entry, action, span) {
    if (always || entry_is_unreferenced(entry)) {
      copy_once(action, OPERATION_DOWNLOAD, span, entry);
      has_copied = true;
    }
  }
  return has_copied;
}

static void copy_all_out(const struct action *action, const struct plan *plan) {
  bool has_copied = false;
  FOR_EACH_SPAN(span, plan) {
    if (span->is_mapped && span->flags & ACCGO_FROM)
      has_copied |= copy_out(action, span);
  }
  FOR_EACH_SPAN(span, plan) {
    if (span->before)
      submit_download_call(action, free, span->before, span->before, span->size);
  }
  /* The data must be on the host before another thread finds it absent. */
  if (has_copied)
    action_complete(action);
  else
    action_flush(action);
}

static void remove_unreferenced(const struct action *action, const struct span *span, struct entry **removed) {
  for (struct entry *entry = first_entry(action, span), *next; entry; entry = next) {
    next = present_next(entry, span_end(span));
    if (!entry_is_unreferenced(entry))
      continue;
    park_pointers_to(action, entry);
    present_remove_into(action, entry, span->flags & ACCGO_IMPLICIT, removed);
  }
}

static void exit_spans(const struct action *action, struct plan *plan) {
  FOR_EACH_SPAN(span, plan) {
    if (!(span->flags & ACCGO_HOLD))
      drop_dynamic_reference(action, span);
    else if (span->is_mapped)
      drop_structured_reference(action, span);
  }
  if (action->device->driver->foreign_table)
    action->device->driver->foreign_table->exit(action, plan);
  FOR_EACH_SPAN(span, plan) {
    if (span->is_attached)
      detach_span(action, span);
    else if (span->pointer && span->flags & ACCGO_IMPLICIT && action->device->driver->foreign_table)
      detach_implicitly(action, span->pointer);
  }
  copy_all_out(action, plan);
  struct entry *removed = NULL;
  FOR_EACH_SPAN(span, plan) {
    if (span->is_mapped)
      remove_unreferenced(action, span, &removed);
  }
  present_release(action, removed);
}

void map_exit(const struct action *action, struct plan *plan) { map_in_batch(action, plan, exit_spans); }

static void update_span(const struct action *action, const struct span *span) {
  if (span->size == 0 || !(span->flags & (ACCGO_TO | ACCGO_FROM)))
    return;
  require_all_or_none(action, span);
  if (checker())
    checker()->updating(action, span);
  enum operation_kind kind = span->flags & ACCGO_TO ? OPERATION_UPLOAD : OPERATION_DOWNLOAD;
  FOR_EACH_ENTRY(entry, action, span) {
    char *host = MAXIMUM(span->host, entry->host);
    char *end = MINIMUM(span_end(span), entry_end(entry));
    transfer_span(action, kind, span, entry, host, end);
  }
}

static void update_spans(const struct action *action, struct plan *plan) {
  FOR_EACH_SPAN(span, plan) {
    update_span(action, span);
  }
}

void map_update(const struct action *action, struct plan *plan) { map_in_batch(action, plan, update_spans); }
