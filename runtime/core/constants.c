#include "constants.h"
#include "attach.h"
#include "entry_points.h"
#include "error.h"
#include "needs.h"
#include "present.h"
#include "queue.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ALIGNMENT = 256 };

/* What one module has registered. */
struct static_list {
  struct static_list *next;
  const struct accgo_module *module;
  const struct accgo_static *const *statics;
};

struct constant_copy {
  struct node node; /* keyed by the host's address */
  const struct device *device;
  const struct accgo_static *original;
  size_t offset; /* in its pool */
  char *memory;
};

/* The copies of one module's constants on one device, which share an allocation. */
struct constant_pool {
  struct constant_pool *next;
  struct device *device;
  const struct accgo_module *module;
  char *memory;
  char *contents; /* what the device holds */
  size_t size;
  uint64_t timestamp; /* the present table's clock when the pointers were last aimed */
  size_t count;
  struct constant_copy copies[];
};

/* Queued regions take this lock, so its holder may not wait for them. A pool's contents need only its device's lock. */
static pthread_mutex_t constants_lock = PTHREAD_MUTEX_INITIALIZER;
static struct static_list *static_lists;
static struct constant_pool *constant_pools;
static struct tree constant_copies;
static atomic_bool has_statics;

void rt_accgo1_register_statics(const struct accgo_module *module, const struct accgo_static *const *statics) {
  if (!*statics)
    return;
  struct static_list *list = allocate_record(sizeof *list);
  pthread_mutex_lock(&constants_lock);
  *list = (struct static_list){static_lists, module, statics};
  static_lists = list;
  pthread_mutex_unlock(&constants_lock);
  has_statics = true;
}

/* omptarget's regions run where the host's constants are. */
bool constants_are_copied(const struct device *device) {
  return has_statics && has_separate_memory(device) && !device->driver->foreign_table && !program_needs(ACCGO_UNIFIED);
}

/* Objects overlap where the linker has merged one string with the tail of another, and then the longest is taken.
 * Several modules may have copied an object. Only the one that defines it knows its pointers. */
static const struct constant_copy *copy_holding(const struct device *device, const char *host, size_t size) {
  const struct constant_copy *best = NULL;
  const struct node *nearest = tree_at_or_below(&constant_copies, host);
  for (bool is_inside = true; nearest && is_inside; nearest = tree_at_or_below(&constant_copies, nearest->key - 1)) {
    is_inside = false;
    for (struct node *node = tree_at_or_above(&constant_copies, nearest->key); node && node->key == nearest->key;
         node = tree_next(&constant_copies, node)) {
      const struct constant_copy *copy = (struct constant_copy *)node;
      bool holds = (size_t)(host - node->key) + size <= (size_t)copy->original->size;
      bool is_better =
          !best || best->node.key != node->key || copy->original->pointer_count > best->original->pointer_count;
      if (holds && is_better && copy->device == device)
        best = copy;
      is_inside |= holds;
    }
  }
  return best;
}

void *constant_memory(const struct device *device, const void *host, size_t size) {
  if (!has_statics)
    return NULL;
  pthread_mutex_lock(&constants_lock);
  const struct constant_copy *copy = copy_holding(device, host, MAXIMUM(size, 1));
  char *memory = copy ? copy->memory + ((const char *)host - copy->node.key) : NULL;
  pthread_mutex_unlock(&constants_lock);
  return memory;
}

static void *host_in_pool(const struct constant_pool *pool, size_t offset) {
  size_t low = 0, high = pool->count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (pool->copies[middle].offset <= offset)
      low = middle;
    else
      high = middle;
  }
  return pool->copies[low].original->host + (offset - pool->copies[low].offset);
}

void *constant_host_at(const struct device *device, const void *memory) {
  if (!has_statics)
    return NULL;
  void *host = NULL;
  pthread_mutex_lock(&constants_lock);
  for (const struct constant_pool *pool = constant_pools; pool && !host; pool = pool->next) {
    size_t offset = (uintptr_t)memory - (uintptr_t)pool->memory;
    if (pool->device == device && offset < pool->size)
      host = host_in_pool(pool, offset);
  }
  pthread_mutex_unlock(&constants_lock);
  return host;
}

/* The device's address for an object, or null. A constant that is only partly present keeps its lasting copy. */
static char *memory_of_static(struct device *device, const struct accgo_static *object) {
  size_t size = (size_t)MAXIMUM(object->size, 1);
  bool is_present = !(object->flags & ACCGO_LITERAL) && present_check(device, object->host, size) == PRESENCE_WHOLE;
  if (!is_present)
    return constant_memory(device, object->host, size);
  struct entry *entry = present_first(device, object->host, size);
  if (!entry->is_implicit_target)
    present_mark_implicit_target(entry);
  return entry_translate(entry, object->host);
}

/* What a pointer is to hold on the device. That is the host's value if its target is absent. */
static void *value_on_device(struct device *device, const struct accgo_static_pointer *pointer) {
  const struct accgo_static *target = pointer->target;
  char *value;
  memcpy(&value, pointer->slot, sizeof value);
  char *memory = memory_of_static(device, target);
  if (memory)
    return memory + (value - target->host);
  memory = value && present_first(device, target->host, (size_t)target->size) ? present_translate(device, value) : NULL;
  return memory ? memory : value;
}

/* Sets the pointers in a pool's contents, and returns whether any has changed. */
static bool aim_pointers(struct constant_pool *pool, bool includes_literals) {
  bool has_changed = false;
  for (const struct constant_copy *copy = pool->copies; copy != pool->copies + pool->count; copy++) {
    const struct accgo_static *table = copy->original;
    for (int64_t i = 0; i < table->pointer_count; i++) {
      const struct accgo_static_pointer *pointer = &table->pointers[i];
      if (pointer->target->flags & ACCGO_LITERAL && !includes_literals)
        continue;
      char *slot = pool->contents + copy->offset + ((char *)pointer->slot - table->host);
      void *value = value_on_device(pool->device, pointer);
      has_changed |= memcmp(slot, &value, sizeof value) != 0;
      memcpy(slot, &value, sizeof value);
    }
  }
  pool->timestamp = pool->device->table.clock;
  return has_changed;
}

static int compare_originals(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct constant_copy *)left)->original->host;
  uintptr_t b = (uintptr_t)((const struct constant_copy *)right)->original->host;
  return (a > b) - (a < b);
}

/* Objects that touch or overlap on the host do so in the pool, since a pointer to where they meet may be meant for
 * either. Gaps shrink by multiples of the alignment, but never close. */
static void place_copies(struct constant_pool *pool) {
  qsort(pool->copies, pool->count, sizeof *pool->copies, compare_originals);
  uintptr_t shift = 0, end = 0;
  for (struct constant_copy *copy = pool->copies; copy != pool->copies + pool->count; copy++) {
    uintptr_t start = (uintptr_t)copy->original->host;
    if (start > end)
      shift += (start - end - 1) / MOST_ALIGNMENT * MOST_ALIGNMENT;
    copy->offset = start - shift;
    end = MAXIMUM(end, start + (size_t)copy->original->size);
  }
  /* A pointer just past the last object is still in the pool. */
  pool->size = end - shift + 1;
}

static struct constant_pool *lay_out_pool(struct device *device, const struct static_list *list) {
  size_t count = 0;
  while (list->statics[count])
    count++;
  struct constant_pool *pool = allocate_record(sizeof *pool + count * sizeof *pool->copies);
  pool->device = device;
  pool->module = list->module;
  for (size_t i = 0; i < count; i++) {
    const struct accgo_static *object = list->statics[i];
    if (object->flags & ACCGO_NEVER_WRITTEN && object->host && object->size > 0)
      pool->copies[pool->count++] = (struct constant_copy){.device = device, .original = object};
  }
  place_copies(pool);
  return pool;
}

static void load_pool(const struct action *action, struct constant_pool *pool) {
  struct device *device = action->device;
  pool->memory = device_allocate(action, pool->size, NULL);
  if (!pool->memory)
    fail(action->site, acc_error_out_of_memory, "the constants of %s do not fit: out of memory on %s device %d",
         pool->module->file, device->driver->name, device->number);
  pool->contents = allocate_record(pool->size);
  pthread_mutex_lock(&constants_lock);
  for (struct constant_copy *copy = pool->copies; copy != pool->copies + pool->count; copy++) {
    memcpy(pool->contents + copy->offset, copy->original->host, (size_t)copy->original->size);
    copy->memory = pool->memory + copy->offset;
    tree_insert(&constant_copies, &copy->node, copy->original->host);
  }
  pool->next = constant_pools;
  constant_pools = pool;
  pthread_mutex_unlock(&constants_lock);
  aim_pointers(pool, true);
  device_move_bytes(action, OPERATION_UPLOAD, pool->memory, pool->contents, pool->size);
  struct present_table *table = &device->table;
  uintptr_t start = (uintptr_t)pool->memory;
  table->implicit_start = table->implicit_start ? MINIMUM(table->implicit_start, start) : start;
  table->implicit_end = MAXIMUM(table->implicit_end, start + pool->size);
  /* Addresses of globals are cached for as long as the clock stands. */
  device->table.clock++;
}

/* The device's pool after another, or given null its first. */
static struct constant_pool *next_pool(const struct device *device, const struct constant_pool *previous) {
  pthread_mutex_lock(&constants_lock);
  struct constant_pool *pool = previous ? previous->next : constant_pools;
  while (pool && pool->device != device)
    pool = pool->next;
  pthread_mutex_unlock(&constants_lock);
  return pool;
}

/* Lays out a pool for some module that the device has none for. Returns null if there is no such module. */
static struct constant_pool *missing_pool(struct device *device) {
  struct constant_pool *missing = NULL;
  pthread_mutex_lock(&constants_lock);
  for (const struct static_list *list = static_lists; list && !missing; list = list->next) {
    const struct constant_pool *pool = constant_pools;
    while (pool && (pool->device != device || pool->module != list->module))
      pool = pool->next;
    if (!pool)
      missing = lay_out_pool(device, list);
  }
  pthread_mutex_unlock(&constants_lock);
  return missing;
}

void constants_load(const struct action *action) {
  if (!constants_are_copied(action->device))
    return;
  for (struct constant_pool *pool = missing_pool(action->device); pool; pool = missing_pool(action->device))
    load_pool(action, pool);
}

/* For a table that a clause has made present. A pointer that the program has attached stays as it is. */
static void attach_table(const struct action *action, const struct accgo_static *table) {
  for (int64_t i = 0; i < table->pointer_count; i++) {
    const struct accgo_static_pointer *pointer = &table->pointers[i];
    const struct attachment *attachment = attachment_at(action->device, pointer->slot);
    if (attachment && attachment->count > 0)
      continue;
    void *value = value_on_device(action->device, pointer);
    attach_implicitly(action,
                      &(struct implicit_attach){.name = "a constant", .pointer = pointer->slot, .value = value});
  }
}

void constants_update(const struct action *action) {
  struct device *device = action->device;
  if (!constants_are_copied(device))
    return;
  for (struct constant_pool *pool = next_pool(device, NULL); pool; pool = next_pool(device, pool)) {
    if (pool->timestamp != device->table.clock && aim_pointers(pool, false))
      device_move_bytes(action, OPERATION_UPLOAD, pool->memory, pool->contents, pool->size);
    for (size_t i = 0; i < pool->count; i++) {
      const struct accgo_static *table = pool->copies[i].original;
      if (table->pointer_count > 0 && present_first(device, table->host, (size_t)table->size))
        attach_table(action, table);
    }
  }
}

static void release_pool(struct constant_pool *pool) {
  struct device *device = pool->device;
  pthread_mutex_lock(&constants_lock);
  struct constant_pool **link = &constant_pools;
  while (*link != pool)
    link = &(*link)->next;
  *link = pool->next;
  for (size_t i = 0; i < pool->count; i++)
    tree_remove(&constant_copies, &pool->copies[i].node);
  pthread_mutex_unlock(&constants_lock);
  device->driver->release(device, pool->memory);
  device->table.clock++;
  free(pool->contents);
  free(pool);
}

void constants_unload(struct device *device, const struct accgo_module *module) {
  for (struct constant_pool *pool = next_pool(device, NULL), *next; pool; pool = next) {
    next = next_pool(device, pool);
    if (!module || pool->module == module)
      release_pool(pool);
  }
}

void constants_unregister(const struct accgo_module *module) {
  pthread_mutex_lock(&constants_lock);
  struct static_list **link = &static_lists;
  while (*link && (*link)->module != module)
    link = &(*link)->next;
  struct static_list *list = *link;
  if (list)
    *link = list->next;
  pthread_mutex_unlock(&constants_lock);
  if (!list)
    return;
  free(list);
  FOR_EACH_DEVICE(device) {
    pthread_mutex_lock(&device->lock);
    constants_unload(device, module);
    pthread_mutex_unlock(&device->lock);
  }
}
