#include "bare_pointers.h"
#include "../core/attach.h"
#include "../core/present.h"
#include "../core/queue.h"

#include <string.h>

/* The entry of a pointer's target, or null. */
static struct entry *target_of(struct device *device, const void *pointer) {
  const char *value;
  memcpy(&value, pointer, sizeof value);
  return value ? present_target(device, value) : NULL;
}

/* The span of a whole entry, which a pointer leads to. */
static struct span span_of_entry(const struct span *bare, const struct entry *entry, void **pointer) {
  struct span span = {.name = bare->name, .host = entry->host, .size = entry->size, .pointer = pointer, .item = -1};
  span.flags = bare->flags & ~(int64_t)ACCGO_POINTER;
  if (entry->is_table)
    span.flags &= ~(int64_t)(ACCGO_TO | ACCGO_FROM);
  return span;
}

/* Adds the other members of a struct that is one piece of device memory, such as its flexible array. */
static void add_other_members(struct plan *plan, const struct span *bare, const struct block *block,
                              struct device *device) {
  const char *end = block->host + block->size;
  for (struct entry *entry = present_first(device, block->host, block->size); entry; entry = present_next(entry, end))
    if (entry->by_base.key != block->host)
      plan_add(plan, span_of_entry(bare, entry, NULL));
}

/* Adds what a pointer points into: each section that was mapped through it, and the rows of a table. */
static void add_target(struct device *device, struct plan *plan, const struct span *bare, void **pointer) {
  const char *value;
  memcpy(&value, pointer, sizeof value);
  const struct entry *entry = target_of(device, pointer);
  if (entry && entry->by_base.key == value)
    entry = CONTAINER_OF(tree_at_or_above(&device->table.by_base, value), struct entry, by_base);
  if (entry && entry->by_base.key == value && entry->block && entry->block->is_reserved && entry->block->host == value)
    add_other_members(plan, bare, entry->block, device);
  while (entry) {
    plan_add(plan, span_of_entry(bare, entry, pointer));
    for (char *row = entry->host; entry->is_table && row < entry_end(entry); row += sizeof(void *))
      add_target(device, plan, bare, (void **)row);
    struct node *next = entry->by_base.key == value ? tree_next(&device->table.by_base, &entry->by_base) : NULL;
    entry = next && next->key == value ? CONTAINER_OF(next, struct entry, by_base) : NULL;
    pointer = NULL;
  }
}

/* Adds what shapes have mapped with the spans from an index on, and with those in turn. */
static void add_shaped_members(struct device *device, struct plan *plan, size_t first) {
  uint64_t visit = ++device->table.clock;
  for (size_t i = first; i < plan->count; i++) {
    struct span holder = plan->spans[i];
    struct entry *entry = present_first(device, holder.host, 1);
    bool is_visited = entry->visited_at == visit;
    entry->visited_at = visit;
    char *end = span_end(&holder);
    for (char *member = attachment_first(device, holder.host, end); member;
         member = attachment_first(device, member + sizeof(void *), end)) {
      if (attachment_at(device, member)->member_references == 0 || entry->is_table)
        continue;
      plan->spans[i].flags |= ACCGO_SHAPED;
      if (is_visited)
        break;
      add_target(device, plan, &holder, (void **)member);
    }
  }
}

/* Whether a shape gives a member no length, though it had one when it was mapped. */
static bool is_emptied_member(struct device *device, const struct span *span) {
  const struct attachment *attachment = span->owner && span->size == 0 ? attachment_at(device, span->pointer) : NULL;
  if (!attachment || attachment->member_references == 0 || !target_of(device, span->pointer))
    return false;
  return attachment->member_references == attachment->count || span->flags & ACCGO_DELETE;
}

/* The entry that a clause made for the pointer itself, or null. One with another name was left by a variable that
 * has ended. */
static const struct entry *own_entry(struct device *device, const struct span *bare) {
  if (present_check(device, bare->host, bare->size) != PRESENCE_WHOLE)
    return NULL;
  const struct entry *entry = present_first(device, bare->host, bare->size);
  if (entry->size != bare->size)
    return NULL;
  bool has_other_name = !bare->parent && entry->name && strcmp(entry->name, bare->name) != 0;
  return (entry->is_pointer && !has_other_name) || !target_of(device, bare->host) ? entry : NULL;
}

static bool has_section_through(const struct plan *plan, const void *pointer) {
  FOR_EACH_SPAN(span, plan) {
    if ((const void *)span->pointer == pointer && span->size > 0)
      return true;
  }
  return false;
}

/* Leaves a span with nothing to do. */
static void drop_span(struct span *span) { *span = (struct span){.name = span->name, .item = -1}; }

static bool is_bare_pointer(const struct span *span) { return span->flags & ACCGO_POINTER && span->host; }

/* A pointer in shared memory has a span of no size, but its target may still have a copy. */
static struct span whole_pointer(const struct span *span) {
  struct span bare = *span;
  bare.size = sizeof(void *);
  return bare;
}

void resolve_pointers_to_unmap(struct device *device, struct plan *plan) {
  pthread_mutex_lock(&device->lock);
  size_t count = plan->count;
  for (size_t i = 0; i < count; i++) {
    if (is_emptied_member(device, &plan->spans[i])) {
      struct span member = plan->spans[i];
      member.flags &= ~(int64_t)ACCGO_FROM;
      drop_span(&plan->spans[i]);
      add_target(device, plan, &member, member.pointer);
    }
    if (!is_bare_pointer(&plan->spans[i]))
      continue;
    struct span bare = whole_pointer(&plan->spans[i]);
    const struct entry *own = own_entry(device, &bare);
    if (own && own->dynamic > 0)
      continue;
    drop_span(&plan->spans[i]);
    if (!has_section_through(plan, bare.host))
      add_target(device, plan, &bare, (void **)bare.host);
  }
  if (plan->count > count)
    add_shaped_members(device, plan, count);
  pthread_mutex_unlock(&device->lock);
  if (plan->count > count)
    plan_sort(plan);
}

/* Whether an upload of a pointer gives its device copy another target, which is then all that the program means. */
static bool is_repointed(const struct action *action, const struct span *bare) {
  struct device *device = action->device;
  if (!(bare->flags & ACCGO_TO) || present_check(device, bare->host, bare->size) != PRESENCE_WHOLE)
    return false;
  void *value, *current;
  memcpy(&value, bare->host, sizeof value);
  const struct attachment *attachment = attachment_at(device, bare->host);
  if (attachment)
    return value != attachment->host_value;
  const char *memory = entry_translate(present_first(device, bare->host, 1), bare->host);
  device_move_bytes(action, OPERATION_DOWNLOAD, &current, memory, sizeof current);
  return current != value && current != present_translate(device, value);
}

void resolve_pointers_to_update(const struct action *action, struct plan *plan) {
  struct device *device = action->device;
  pthread_mutex_lock(&device->lock);
  size_t count = plan->count;
  for (size_t i = 0; i < count; i++) {
    if (!is_bare_pointer(&plan->spans[i]))
      continue;
    struct span bare = whole_pointer(&plan->spans[i]);
    if (own_entry(device, &bare) || !target_of(device, bare.host) || is_repointed(action, &bare))
      continue;
    if (present_check(device, bare.host, bare.size) != PRESENCE_WHOLE)
      drop_span(&plan->spans[i]);
    add_target(device, plan, &bare, (void **)bare.host);
  }
  if (plan->count > count)
    add_shaped_members(device, plan, count);
  pthread_mutex_unlock(&device->lock);
}
