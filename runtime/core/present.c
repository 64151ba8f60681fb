#include "present.h"
#include "checker_table.h"
#include "error.h"
#include "events.h"
#include "foreign_table.h"
#include "needs.h"
#include "plan.h"
#include "present_error.h"
#include "queue.h"
#include "row_groups.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY_OF(node, member) ((node) ? CONTAINER_OF(node, struct entry, member) : NULL)

static bool is_within(const void *address, const void *start, size_t size) {
  return (uintptr_t)address - (uintptr_t)start < size;
}

static bool entry_overlaps(const struct entry *entry, const void *host, size_t size) {
  return is_within(host, entry->host, entry->size) || is_within(entry->host, host, size);
}

struct entry *present_first(struct device *device, const void *host, size_t size) {
  struct node *node = tree_at_or_below(&device->table.by_host, host);
  struct entry *entry = ENTRY_OF(node, by_host);
  if (entry && is_within(host, entry->host, entry->size))
    return entry;
  node = tree_at_or_above(&device->table.by_host, host);
  return node && is_within(node->key, host, size) ? ENTRY_OF(node, by_host) : NULL;
}

struct entry *present_next(const struct entry *entry, const void *end) {
  if ((uintptr_t)entry_end(entry) >= (uintptr_t)end)
    return NULL;
  return present_first(entry->device, entry_end(entry), (uintptr_t)end - (uintptr_t)entry_end(entry));
}

enum presence present_check(struct device *device, const void *host, size_t size) {
  const char *reached = host, *end = reached + size;
  present_refresh(device, host, size);
  const struct entry *first = present_first(device, host, size);
  if (!first)
    return PRESENCE_NONE;
  enum presence presence = PRESENCE_WHOLE;
  for (const struct entry *entry = first; entry; entry = present_next(entry, end)) {
    if (entry->host > reached)
      return PRESENCE_PARTIAL;
    if (entry->memory != entry_translate(first, entry->host))
      presence = PRESENCE_SCATTERED;
    reached = entry_end(entry);
  }
  return reached < end ? PRESENCE_PARTIAL : presence;
}

struct block *present_reserved(struct device *device, const void *host, size_t size) {
  struct block *block = (struct block *)tree_at_or_below(&device->table.reserved, host);
  if (!block)
    return NULL;
  size_t offset = (size_t)((const char *)host - block->host);
  return offset + size <= block->size ? block : NULL;
}

/* Brings up to date each entry that a pointer could be translated by. */
static void refresh_for_pointer(struct device *device, const char *pointer) {
  present_refresh(device, pointer - 1, 2);
  struct entry *entry = ENTRY_OF(tree_find(&device->table.by_base, pointer), by_base);
  if (entry)
    present_refresh(device, entry->host, 1);
  entry = ENTRY_OF(tree_find(&device->table.by_alias, pointer), by_alias);
  if (entry)
    present_refresh(device, entry->host, 1);
  if (present_first(device, pointer, 1) || tree_find(&device->table.by_base, pointer) ||
      tree_find(&device->table.by_alias, pointer))
    return;
  entry = device->driver->foreign_table->find_section(device, pointer);
  if (entry)
    present_add_alias(entry, pointer);
}

bool present_is_only_near(struct device *device, const void *pointer) {
  return present_translate(device, pointer) && !device_shares(device, pointer) && !present_target(device, pointer);
}

struct entry *present_target(struct device *device, const void *pointer) {
  if (device->driver->foreign_table)
    refresh_for_pointer(device, pointer);
  struct node *node = tree_find(&device->table.by_base, pointer);
  struct entry *entry = present_first(device, pointer, 1);
  /* Of several sections that were mapped through the pointer, the one that starts there is preferred. */
  if (node && !(entry && entry->by_base.key == pointer))
    entry = ENTRY_OF(node, by_base);
  if (entry)
    return entry;
  node = tree_find(&device->table.by_alias, pointer);
  return ENTRY_OF(node, by_alias);
}

/* The candidates, in order: an entry that was mapped through the pointer, one that contains it, shared memory, a
 * struct's reserved block, an entry that has it as an alias, and one that ends at it. */
void *present_translate(struct device *device, const void *pointer) {
  if (!pointer)
    return NULL;
  const struct entry *entry = present_target(device, pointer);
  if (entry && (entry->by_base.key == pointer || is_within(pointer, entry->host, entry->size)))
    return entry_translate(entry, pointer);
  if (device_shares(device, pointer))
    return (void *)pointer;
  const struct block *block = present_reserved(device, pointer, 1);
  if (block)
    return block->memory + ((const char *)pointer - block->host);
  if (!entry)
    entry = present_first(device, (const char *)pointer - 1, 1);
  return entry ? entry_translate(entry, pointer) : NULL;
}

void present_add_alias(struct entry *entry, const void *pointer) {
  if (is_within(pointer, entry->host, entry->size) || pointer == entry->by_base.key)
    return;
  struct tree *aliases = &entry->device->table.by_alias;
  if (entry->by_alias.key)
    tree_remove(aliases, &entry->by_alias);
  tree_insert(aliases, &entry->by_alias, pointer);
}

/* The span's group if that has a place for a range, or else null. */
static struct row_group *group_for(const struct span *span, const char *host, size_t size) {
  return span->group && span->group->memory && host == span->host && size <= span->size ? span->group : NULL;
}

static void release_block_memory(struct device *device, struct block *block) {
  if (block->group)
    row_group_leave(device, block->group);
  else
    device->driver->release(device, block->memory);
  block->group = NULL;
}

static struct block *add_block(const struct action *action, const struct span *span, char *host, size_t size) {
  struct device *device = action->device;
  if (span->parent) {
    host = span->parent;
    size = span->parent_size;
  }
  struct row_group *group = group_for(span, host, size);
  char *memory = group ? group->memory + span->group_offset : device_allocate(action, size, host);
  if (!memory)
    fail_on_data(device, action->site, acc_error_out_of_memory, span->name, host, size, "does not fit: out of memory");
  struct block *block = allocate_record(sizeof *block);
  *block = (struct block){.host = host, .memory = memory, .size = size, .group = group};
  block->is_object = span->flags & ACCGO_OBJECT;
  if (group)
    group->users++;
  if (span->parent) {
    block->is_reserved = true;
    tree_insert(&device->table.reserved, &block->node, host);
  }
  struct data_event data = {span->name, span->flags & ACCGO_IMPLICIT, host, memory, size};
  event_data(action, acc_ev_alloc, &data, NULL);
  return block;
}

static size_t string_size(const char *string) { return string ? strlen(string) + 1 : 0; }

static const char *keep_string(char **room, const char *string) {
  if (!string)
    return NULL;
  const char *copy = memcpy(*room, string, string_size(string));
  *room += string_size(string);
  return copy;
}

static struct entry *new_entry(const struct accgo_site *site, const char *name) {
  struct entry *entry =
      allocate_record(sizeof *entry + string_size(name) + string_size(site->file) + string_size(site->name));
  char *room = entry->strings;
  entry->name = keep_string(&room, name);
  entry->site.file = keep_string(&room, site->file);
  entry->site.name = keep_string(&room, site->name);
  entry->site.line = site->line;
  return entry;
}

struct entry *present_insert(struct device *device, const struct accgo_site *site, const struct span *span,
                             char *memory, struct block *block) {
  struct present_table *table = &device->table;
  struct entry *entry = new_entry(site, span->name);
  entry->device = device;
  entry->block = block;
  entry->host = span->host;
  entry->memory = memory;
  entry->size = span->size;
  entry->created_at = ++table->clock;
  tree_insert(&table->by_base, &entry->by_base, span->base);

  pthread_mutex_lock(&table->queue_lock);
  tree_insert(&table->by_host, &entry->by_host, span->host);
  tree_insert(&table->by_memory, &entry->by_memory, memory);
  if (block) {
    block->present_entries++;
    block->users++;
  }
  pthread_mutex_unlock(&table->queue_lock);
  return entry;
}

struct entry *present_add(const struct action *action, const struct span *span, char *host, size_t size, char *memory) {
  struct block *block = NULL;
  if (!memory) {
    block = present_reserved(action->device, host, size);
    if (!block)
      block = add_block(action, span, host, size);
    memory = block->memory + (host - block->host);
  }
  struct span part = {.name = span->name, .host = host, .size = size, .base = span->base};
  struct entry *entry = present_insert(action->device, action->site, &part, memory, block);
  entry->is_pointer = span->flags & ACCGO_POINTER;
  entry->is_table = span->is_table;
  if (action->device->driver->foreign_table)
    action->device->driver->foreign_table->associate(action, entry);
  if (is_checked(action->device))
    checker()->mapped(action, span, entry);
  struct data_event data = {span->name, span->flags & ACCGO_IMPLICIT, host, memory, size};
  event_data(action, acc_ev_create, &data, NULL);
  return entry;
}

static void move_entry(const struct action *action, struct entry *entry, char *memory) {
  struct present_table *table = &action->device->table;
  if (is_checked(action->device))
    checker()->unmapped(action, entry);
  pthread_mutex_lock(&table->queue_lock);
  tree_remove(&table->by_memory, &entry->by_memory);
  entry->memory = memory;
  tree_insert(&table->by_memory, &entry->by_memory, memory);
  table->clock++;
  pthread_mutex_unlock(&table->queue_lock);
  if (is_checked(action->device))
    checker()->mapped(action, &(struct span){.name = entry->name, .base = (char *)entry->by_base.key, .is_moved = true},
                      entry);
}

void present_grow(const struct action *action, const struct span *span, struct block *block) {
  struct device *device = action->device;
  struct action at_once = synchronous_action(device, action->site);
  char *memory = device_allocate(&at_once, span->parent_size, block->host);
  if (!memory)
    fail_on_data(device, action->site, acc_error_out_of_memory, span->name, span->host, span->size,
                 "does not fit: out of memory");
  device_move_bytes(&at_once, OPERATION_COPY, memory, block->memory, block->size);
  char *end = block->host + block->size;
  for (struct entry *entry = present_first(device, block->host, block->size); entry; entry = present_next(entry, end))
    move_entry(&at_once, entry, memory + (entry->host - block->host));
  event_data(action, acc_ev_free, &(struct data_event){span->name, false, block->host, block->memory, block->size},
             NULL);
  release_block_memory(device, block);
  block->memory = memory;
  block->size = span->parent_size;
  if (!block->is_reserved)
    tree_insert(&device->table.reserved, &block->node, block->host);
  block->is_reserved = true;
  event_data(action, acc_ev_alloc, &(struct data_event){span->name, false, block->host, memory, block->size}, NULL);
}

/* Accounts for an entry that has moved out of a block, which goes with the last. */
static void leave_block(const struct action *action, struct block *block, const char *name) {
  struct device *device = action->device;
  block->present_entries--;
  if (block->present_entries == 0)
    event_data(action, acc_ev_free, &(struct data_event){name, false, block->host, block->memory, block->size}, NULL);
  pthread_mutex_lock(&device->table.queue_lock);
  block->users--;
  bool is_last = block->users == 0;
  pthread_mutex_unlock(&device->table.queue_lock);
  if (is_last) {
    release_block_memory(device, block);
    free(block);
  }
}

struct block *present_reserve(const struct action *action, const struct span *span) {
  struct device *device = action->device;
  for (struct entry *entry = present_first(device, span->host, span->size); entry;
       entry = present_next(entry, span_end(span))) {
    if (entry->block->is_reserved)
      tree_remove(&device->table.reserved, &entry->block->node);
    entry->block->is_reserved = false;
  }
  struct span whole = {.name = span->name, .flags = span->flags | ACCGO_OBJECT, .parent = span->host};
  whole.parent_size = span->size;
  struct action at_once = synchronous_action(device, action->site);
  return add_block(&at_once, &whole, span->host, span->size);
}

void present_move(const struct action *action, struct entry *entry, struct block *block) {
  struct action at_once = synchronous_action(action->device, action->site);
  char *memory = block->memory + (entry->host - block->host);
  device_move_bytes(&at_once, OPERATION_COPY, memory, entry->memory, entry->size);
  struct block *old = entry->block;
  entry->block = block;
  block->present_entries++;
  block->users++;
  move_entry(&at_once, entry, memory);
  leave_block(action, old, entry->name);
}

static void release_retired(struct entry *entry) {
  struct device *device = entry->device;
  struct block *block = entry->block;
  pthread_mutex_lock(&device->table.queue_lock);
  tree_remove(&device->table.retired, &entry->by_host);
  if (block)
    block->users--;
  bool is_last = block && block->users == 0;
  pthread_mutex_unlock(&device->table.queue_lock);
  if (is_last) {
    release_block_memory(device, block);
    free(block);
  }
  for (struct moving_pointer *moving = entry->moving_pointers, *next; moving; moving = next) {
    next = moving->next;
    free(moving);
  }
  free(entry);
}

static void attachments_drop(const struct entry *entry) {
  struct tree *attachments = &entry->device->table.attachments;
  struct node *node = tree_at_or_above(attachments, entry->host);
  while (node && node->key < entry_end(entry)) {
    tree_remove(attachments, node);
    free(node);
    node = tree_at_or_above(attachments, entry->host);
  }
}

/* Takes an entry out of the table, but keeps it where queued work can still find it. */
static void retire(struct entry *entry) {
  struct present_table *table = &entry->device->table;
  attachments_drop(entry);
  tree_remove(&table->by_base, &entry->by_base);
  if (entry->by_alias.key)
    tree_remove(&table->by_alias, &entry->by_alias);

  pthread_mutex_lock(&table->queue_lock);
  entry->removed_at = ++table->clock;
  tree_remove(&table->by_host, &entry->by_host);
  tree_remove(&table->by_memory, &entry->by_memory);
  tree_insert(&table->retired, &entry->by_host, entry->host);
  pthread_mutex_unlock(&table->queue_lock);
}

void present_forget(struct entry *entry) {
  retire(entry);
  release_retired(entry);
}

void present_remove_into(const struct action *action, struct entry *entry, bool implicit, struct entry **removed) {
  struct present_table *table = &action->device->table;
  if (is_checked(action->device))
    checker()->unmapped(action, entry);
  retire(entry);
  struct data_event data = {entry->name, implicit, entry->host, entry->memory, entry->size};
  if (entry->owner != OWNER_FOREIGN_CODE)
    event_data(action, acc_ev_delete, &data, NULL);
  if (action->device->driver->foreign_table)
    action->device->driver->foreign_table->removed(action, entry);
  struct block *block = entry->block;
  if (block)
    block->present_entries--;
  if (block && block->present_entries == 0) {
    if (block->is_reserved)
      tree_remove(&table->reserved, &block->node);
    data = (struct data_event){entry->name, implicit, block->host, block->memory, block->size};
    event_data(action, acc_ev_free, &data, NULL);
  }
  entry->next_removed = *removed;
  *removed = entry;
}

static void release_removed(void *removed) {
  for (struct entry *entry = removed, *next; entry; entry = next) {
    next = entry->next_removed;
    release_retired(entry);
  }
}

void present_release(const struct action *action, struct entry *removed) {
  if (removed)
    queues_call_when_done(action, release_removed, removed);
}

void present_remove(const struct action *action, struct entry *entry, bool implicit) {
  struct entry *removed = NULL;
  present_remove_into(action, entry, implicit, &removed);
  present_release(action, removed);
}

void present_clear(const struct action *action) {
  for (;;) {
    struct entry *entry = present_first(action->device, NULL, SIZE_MAX);
    if (!entry)
      return;
    present_remove(action, entry, true);
  }
}

/* The retired entry after another, or the first, among those that were present at a timestamp. */
static const struct entry *next_retired(const struct present_table *table, const struct entry *entry,
                                        uint64_t timestamp) {
  do {
    struct node *node = entry ? tree_next(&table->retired, &entry->by_host) : tree_at_or_above(&table->retired, NULL);
    entry = ENTRY_OF(node, by_host);
  } while (entry && (entry->created_at > timestamp || entry->removed_at <= timestamp));
  return entry;
}

void *present_memory_at(struct device *device, const void *host, size_t size, uint64_t timestamp) {
  struct present_table *table = &device->table;
  pthread_mutex_lock(&table->queue_lock);
  const struct entry *entry = present_first(device, host, size);
  if (!entry || entry->created_at > timestamp) {
    entry = next_retired(table, NULL, timestamp);
    while (entry && !entry_overlaps(entry, host, size))
      entry = next_retired(table, entry, timestamp);
  }
  void *memory = entry ? entry_translate(entry, host) : NULL;
  pthread_mutex_unlock(&table->queue_lock);
  return memory;
}

static bool is_any(const struct entry *entry) { return entry != NULL; }
static bool is_implicit_target(const struct entry *entry) { return entry && entry->is_implicit_target; }

static bool is_only_explicit_target(const struct entry *entry) {
  return entry && entry->is_explicit_target && !entry->is_implicit_target;
}

static void *host_at(struct device *device, const void *memory, uint64_t timestamp,
                     bool (*is_wanted)(const struct entry *)) {
  struct present_table *table = &device->table;
  pthread_mutex_lock(&table->queue_lock);
  struct node *node = tree_at_or_below(&table->by_memory, memory);
  const struct entry *entry = ENTRY_OF(node, by_memory);
  if (!entry || !is_within(memory, entry->memory, entry->size)) {
    entry = next_retired(table, NULL, timestamp);
    while (entry && !is_within(memory, entry->memory, entry->size))
      entry = next_retired(table, entry, timestamp);
  }
  void *host = is_wanted(entry) ? entry->host + ((const char *)memory - entry->memory) : NULL;
  pthread_mutex_unlock(&table->queue_lock);
  return host;
}

void *present_host_at(struct device *device, const void *memory, uint64_t timestamp) {
  return host_at(device, memory, timestamp, is_any);
}

void *present_implicit_target_at(struct device *device, const void *memory, uint64_t timestamp) {
  return host_at(device, memory, timestamp, is_implicit_target);
}

void *present_explicit_target_at(struct device *device, const void *memory, uint64_t timestamp) {
  return host_at(device, memory, timestamp, is_only_explicit_target);
}

void present_mark_explicit_target(struct device *device, const void *memory) {
  struct present_table *table = &device->table;
  pthread_mutex_lock(&table->queue_lock);
  struct node *node = tree_at_or_below(&table->by_memory, memory);
  struct entry *entry = ENTRY_OF(node, by_memory);
  if (entry && is_within(memory, entry->memory, entry->size))
    entry->is_explicit_target = true;
  pthread_mutex_unlock(&table->queue_lock);
}

void present_mark_implicit_target(struct entry *entry) {
  struct present_table *table = &entry->device->table;
  pthread_mutex_lock(&table->queue_lock);
  entry->is_implicit_target = true;
  pthread_mutex_unlock(&table->queue_lock);
  uintptr_t start = (uintptr_t)entry->memory;
  table->implicit_start = table->implicit_start ? MINIMUM(table->implicit_start, start) : start;
  table->implicit_end = MAXIMUM(table->implicit_end, start + entry->size);
}

/* Replaces the limits with an entry's, if that ends above the address and sooner than they do. */
static void keep_if_nearer(const struct entry *entry, const void *memory, uint64_t timestamp, uintptr_t limits[2]) {
  if (!entry || entry->created_at > timestamp)
    return;
  uintptr_t start = (uintptr_t)entry->memory, end = start + entry->size;
  if (end > (uintptr_t)memory && (limits[1] == 0 || end < limits[1])) {
    limits[0] = start;
    limits[1] = end;
  }
}

void present_range_at(struct device *device, const void *memory, uint64_t timestamp, uintptr_t limits[2]) {
  struct present_table *table = &device->table;
  limits[0] = limits[1] = 0;
  pthread_mutex_lock(&table->queue_lock);
  struct node *below = tree_at_or_below(&table->by_memory, memory);
  struct node *above = tree_at_or_above(&table->by_memory, memory);
  keep_if_nearer(ENTRY_OF(below, by_memory), memory, timestamp, limits);
  keep_if_nearer(ENTRY_OF(above, by_memory), memory, timestamp, limits);
  for (const struct entry *entry = next_retired(table, NULL, timestamp); entry;
       entry = next_retired(table, entry, timestamp))
    keep_if_nearer(entry, memory, timestamp, limits);
  pthread_mutex_unlock(&table->queue_lock);
}

bool present_has_retired(struct device *device, const void *host, size_t size) {
  struct tree *retired = &device->table.retired;
  pthread_mutex_lock(&device->table.queue_lock);
  struct node *node = tree_at_or_above(retired, NULL);
  while (node && !entry_overlaps(CONTAINER_OF(node, struct entry, by_host), host, size))
    node = tree_next(retired, node);
  pthread_mutex_unlock(&device->table.queue_lock);
  return node != NULL;
}
