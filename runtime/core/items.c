/* An item's dimensions fall into levels: one that indexes through a pointer starts a new level. Each level is a block
 * of memory, whose elements are pointers unless it is the last. The elements of the last may have a shape, which gives
 * more items. */
#include "items.h"
#include "checker_table.h"
#include "entry_points.h"
#include "error.h"
#include "needs.h"
#include "present.h"
#include "readable.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum purpose { FOR_MAPPING, FOR_SNAPSHOT, FOR_UPDATE };

/* Some consecutive structs with a shape. Its key is the address of the first. */
struct shaped_run {
  struct node node;
  struct shaped_run *next;
  struct accgo_shape shape;
  size_t size;
  int64_t flags; /* of their members */
  const char *owner;
};

/* A list and not recursion, since a chain of structs may be long. The tree ends cycles. */
struct shaped_runs {
  struct shaped_run *first, **end;
  struct tree seen;
};

struct walk {
  struct plan *plan;
  struct device *device;
  enum purpose purpose;
  const struct accgo_site *site;
  struct shaped_runs *shaped;
  const struct accgo_item *item;
  int64_t index;                   /* of the item in its directive, or -1 for a member */
  const struct shaped_run *holder; /* what the item is a member of, or null */
};

/* One level of an item: its dimensions from first to end - 1. */
struct level {
  int64_t first, end;
  int64_t contiguous; /* the dimensions from this one on leave no holes */
  int64_t run;        /* the bytes that those cover */
  int64_t offset;     /* of the first element */
  int64_t reach;      /* bytes from there to the end of the last element, or 0 if there is none */
};

/* The flags that apply to an item's data, and not to the tables of pointers that lead to it. */
static const int64_t content_flags = ACCGO_TO | ACCGO_FROM | ACCGO_ALWAYS | ACCGO_ALWAYS_TO | ACCGO_ALWAYS_FROM |
                                     ACCGO_ZERO | ACCGO_POINTER | ACCGO_SHAPED;

bool stays_shared(struct device *device, const struct span *span) {
  if (span->flags & ACCGO_CAPTURE || !device_shares(device, span->host))
    return false;
  return !device || !present_first(device, span->host, span->size);
}

/* Whether the rows and members that a span leads to are to be mapped with it. The compiler's own clauses leave them to
 * whoever mapped the span, if that is on the device already. */
static bool leads_on(const struct walk *walk, const struct span *span) {
  if (span->size == 0)
    return false;
  if (walk->purpose != FOR_MAPPING || !walk->device || !(span->flags & ACCGO_IMPLICIT))
    return true;
  struct device *device = walk->device;
  if (present_check(device, span->host, span->size) != PRESENCE_NONE || device->driver->owns(device, span->host))
    return false;
  return !stays_shared(device, span) && readable_bytes(span->host, span->size) == span->size;
}

static int64_t flags_of_members(const struct walk *walk, int64_t flags) {
  flags &= ~(int64_t)(ACCGO_SHAPED | ACCGO_INFERRED | ACCGO_UNCERTAIN);
  if (walk->purpose == FOR_UPDATE)
    return flags & ~(int64_t)ACCGO_PRESENT;
  /* How a region uses a struct says nothing of how it uses the members' targets. */
  return flags & ACCGO_IMPLICIT ? flags | ACCGO_TO | ACCGO_FROM | ACCGO_IF_CHANGED : flags;
}

static void note_shaped(const struct walk *walk, const struct span *span) {
  const struct accgo_item *item = walk->item;
  struct shaped_run run = {.size = span->size, .owner = span->owner ? span->owner : span->name};
  memcpy(&run.shape, item->dimensions + item->rank, sizeof run.shape);
  run.flags = flags_of_members(walk, span->flags);
  struct shaped_runs *runs = walk->shaped;
  for (struct node *node = tree_at_or_above(&runs->seen, span->host); node && node->key == span->host;
       node = tree_next(&runs->seen, node)) {
    const struct shaped_run *seen = (struct shaped_run *)node;
    if (seen->shape.members == run.shape.members && seen->size >= run.size && seen->flags == run.flags)
      return;
  }
  *runs->end = memcpy(allocate_record(sizeof run), &run, sizeof run);
  tree_insert(&runs->seen, &(*runs->end)->node, span->host);
  runs->end = &(*runs->end)->next;
}

static bool is_in_holder(const struct walk *walk, const struct span *span) {
  const struct shaped_run *holder = walk->holder;
  return holder && !span->pointer && span->host >= holder->node.key &&
         span_end(span) <= holder->node.key + holder->size;
}

static void add_span(const struct walk *walk, struct span span) {
  bool is_shared = walk->purpose != FOR_SNAPSHOT && span.size > 0 && stays_shared(walk->device, &span);
  bool only_finds = walk->purpose == FOR_MAPPING && span.flags & (ACCGO_PRESENT | ACCGO_NO_CREATE);
  if (span.flags & ACCGO_SHAPED && !is_shared && !only_finds && leads_on(walk, &span)) {
    note_shaped(walk, &span);
    /* The device needs the lengths, whatever the clause does with the data. */
    if (walk->purpose == FOR_MAPPING)
      span.flags |= ACCGO_TO;
  }
  if (is_in_holder(walk, &span))
    return;
  if (is_shared) {
    span.shared_size = span.size;
    span.size = 0;
  }
  plan_add(walk->plan, span);
}

/* Returns sum + a * b, and stops the program if that overflows. */
static int64_t add_product(const struct walk *walk, int64_t sum, int64_t a, int64_t b) {
  int64_t product;
  if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(sum, product, &sum))
    fail(walk->site, acc_error_invalid_data_section, "'%s' is larger than any memory", walk->item->name);
  return sum;
}

static struct level measure_level(const struct walk *walk, int64_t first) {
  const struct accgo_item *item = walk->item;
  int64_t end = MINIMUM(first + 1, item->rank);
  while (end < item->rank && item->dimensions[end].length != ACCGO_THROUGH_POINTER)
    end++;
  int64_t element = end < item->rank ? (int64_t)sizeof(void *) : item->size;
  struct level level = {first, end, .contiguous = end, .run = element, .reach = element};
  for (int64_t i = end - 1; i >= first; i--) {
    const struct accgo_dimension *dimension = &item->dimensions[i];
    if (dimension->extent == 0)
      return (struct level){first, end, .contiguous = first};
    level.offset = add_product(walk, level.offset, dimension->lower, dimension->stride);
    level.reach = add_product(walk, level.reach, dimension->extent - 1, dimension->stride);
    bool leaves_no_hole = dimension->extent == 1 || dimension->stride == level.run;
    if (level.contiguous == i + 1 && leaves_no_hole) {
      level.contiguous = i;
      level.run = level.reach;
    }
  }
  return level;
}

static void walk_level(const struct walk *walk, int64_t first, char *address, size_t table);

/* Visits each pointer of a table, or each run of a section, from one dimension inward. A run is made from whole, whose
 * pointer and item go to the first. */
static void walk_elements(const struct walk *walk, const struct level *level, int64_t at, char *address,
                          const struct span *whole, size_t table) {
  const struct accgo_item *item = walk->item;
  if (whole->is_table && at == level->end) {
    walk_level(walk, at, address, table);
  } else if (!whole->is_table && at == level->contiguous) {
    struct span run = *whole;
    run.host = address;
    run.size = (size_t)level->run;
    if (address != whole->host) {
      run.pointer = NULL;
      run.item = -1;
    }
    add_span(walk, run);
  } else {
    for (int64_t i = 0; i < item->dimensions[at].extent; i++)
      walk_elements(walk, level, at + 1, address + i * item->dimensions[at].stride, whole, table);
  }
}

static struct span span_of_level(const struct walk *walk, const struct level *level, char *address) {
  const struct accgo_item *item = walk->item;
  struct span span = {.name = item->name, .flags = item->flags, .base = address, .is_table = level->end < item->rank};
  span.item = level->first == 0 ? walk->index : -1;
  span.owner = walk->holder ? walk->holder->owner : NULL;
  if (span.is_table) {
    span.flags &= ~content_flags;
    /* A row that cannot be mapped then has a pointer that tells why. */
    span.flags |= span.flags & ACCGO_INFERRED ? ACCGO_TO : 0;
  }
  if (level->first < item->rank && item->dimensions[level->first].length == ACCGO_THROUGH_POINTER) {
    span.pointer = (void **)address;
    memcpy(&span.base, address, sizeof span.base);
  } else {
    span.parent = item->parent;
    span.parent_size = (size_t)item->parent_size;
  }
  if (span.base) {
    span.host = span.base + level->offset;
    span.size = (size_t)level->reach;
  }
  span.is_tail = span.parent && span_end(&span) > span.parent + span.parent_size;
  return span;
}

/* The runs of a section with holes keep their distances in one block, as the members of a struct do. It has whole rows,
 * so that another section of the same rows fits in. */
static void reserve_rows(const struct walk *walk, const struct level *level, struct span *span) {
  const struct accgo_dimension *rows = &walk->item->dimensions[level->first];
  if (span->is_table)
    fail(walk->site, acc_error_invalid_data_section, "the pointers of '%s' are not contiguous", walk->item->name);
  span->is_run = true;
  if (span->parent)
    return;
  char *start = span->base + rows->lower * rows->stride;
  char *end = start + add_product(walk, 0, rows->extent, rows->stride);
  /* In Fortran a row may run backwards from its first element. */
  span->parent = MINIMUM(start, span->host);
  span->parent_size = (size_t)(MAXIMUM(end, span_end(span)) - span->parent);
}

static void walk_level(const struct walk *walk, int64_t first, char *address, size_t table) {
  struct level level = measure_level(walk, first);
  struct span span = span_of_level(walk, &level, address);
  span.table = table;
  if (walk->purpose == FOR_MAPPING && level.contiguous != first && span.size > 0)
    reserve_rows(walk, &level, &span);
  if (checker() && walk->purpose == FOR_MAPPING)
    checker()->locate(&span, walk->item, first, first > 0 ? &walk->plan->spans[table] : NULL);
  bool has_runs = span.is_run || (walk->purpose == FOR_UPDATE && !span.is_table);
  if (walk->purpose != FOR_UPDATE && !has_runs)
    add_span(walk, span);
  if (has_runs ? span.size > 0 : span.is_table && leads_on(walk, &span))
    walk_elements(walk, &level, first, span.host, &span, walk->plan->count - 1);
}

static void add_attach(const struct walk *walk) {
  const struct accgo_item *item = walk->item;
  struct span span = {.name = item->name, .flags = item->flags, .pointer = item->address, .item = -1};
  if (item->rank > 0) {
    const struct accgo_dimension *row = item->dimensions;
    if (row->extent <= 0)
      return;
    span.pointer = (void **)((char *)item->address + row->lower * row->stride);
    span.pointer_count = row->extent;
    span.pointer_stride = row->stride;
  }
  plan_add(walk->plan, span);
}

static void walk_item(const struct walk *walk) {
  const struct accgo_item *item = walk->item;
  if (item->flags & ACCGO_ATTACH) {
    add_attach(walk);
    return;
  }
  for (int64_t i = 0; i < item->rank; i++)
    if (item->dimensions[i].extent < 0)
      fail(walk->site, acc_error_invalid_data_section, "'%s' has a negative length, %" PRId64, item->name,
           item->dimensions[i].extent);
  bool is_missing = item->flags & ACCGO_UNCERTAIN && readable_bytes(item->address, 1) == 0;
  if (item->address && !is_missing)
    walk_level(walk, 0, item->address, 0);
}

void *rt_accgo1_peek(const void *pointer) {
  void *value = NULL;
  if (readable_bytes(pointer, sizeof value) == sizeof value)
    memcpy(&value, pointer, sizeof value);
  return value;
}

/* Whether a member points to nothing that could need a copy. Its length may then be anything. */
static bool has_nothing_to_map(const struct walk *walk, const struct accgo_item *member) {
  if (member->rank == 0 || member->dimensions[0].length != ACCGO_THROUGH_POINTER)
    return false;
  struct span target = {.flags = member->flags, .size = 1};
  memcpy(&target.host, member->address, sizeof target.host);
  struct device *device = walk->device;
  return !target.host || stays_shared(device, &target) || (device && device->driver->owns(device, target.host));
}

void rt_accgo1_shape_member(void *argument, const struct accgo_item *item) {
  struct walk walk = *(const struct walk *)argument;
  struct accgo_item member = *item;
  member.flags |= walk.holder->flags;
  walk.item = &member;
  if (!has_nothing_to_map(&walk, &member))
    walk_item(&walk);
}

static void walk_shapes(struct walk walk) {
  walk.index = -1;
  for (const struct shaped_run *run = walk.shaped->first; run; run = run->next) {
    walk.holder = run;
    for (size_t offset = 0; offset < run->size; offset += (size_t)run->shape.size)
      run->shape.members((char *)run->node.key + offset, &walk);
  }
  for (struct shaped_run *run = walk.shaped->first, *next; run; run = next) {
    next = run->next;
    free(run);
  }
}

static void walk_items(struct plan *plan, struct device *device, const struct accgo_directive *directive,
                       enum purpose purpose) {
  struct shaped_runs shaped = {.end = &shaped.first};
  struct walk walk = {plan, device, purpose, directive->site, .shaped = &shaped};
  for (walk.index = 0; walk.index < directive->item_count; walk.index++) {
    walk.item = &directive->items[walk.index];
    bool is_private = walk.item->flags & ACCGO_PRIVATE;
    if (!(walk.item->flags & ACCGO_LINK) && is_private == (purpose == FOR_SNAPSHOT))
      walk_item(&walk);
  }
  walk_shapes(walk);
}

/* A flexible array member reaches past its struct, so the header and the members before it must leave room. */
static void widen_parents(struct plan *plan) {
  const struct span *later = NULL;
  for (size_t i = plan->count; i-- > 0;) {
    struct span *span = &plan->spans[i];
    if (span->size == 0)
      continue;
    if (!span->parent && later && later->parent == span->host && later->parent_size > span->size)
      span->parent = span->host;
    if (!span->parent)
      continue;
    span->parent_size = MAXIMUM(span->parent_size, (size_t)(span->host - span->parent) + span->size);
    if (later && later->parent == span->parent)
      span->parent_size = MAXIMUM(span->parent_size, later->parent_size);
    later = span;
  }
}

/* The size of a class allows for its virtual bases, but in a derived class those lie further on, and so may be only
 * partly within it. */
static void join_virtual_bases(struct plan *plan) {
  struct span *object = NULL;
  FOR_EACH_SPAN(span, plan) {
    if (span->size == 0)
      continue;
    if (!object || span->host >= span_end(object)) {
      object = span;
    } else if (span->flags & ACCGO_OBJECT && span_end(span) > span_end(object) && !object->parent) {
      object->parent = object->host;
      object->parent_size = (size_t)(span_end(span) - object->host);
    }
  }
}

/* Whether a span's pointer has to be attached to a copy. */
static bool points_to_copy(struct device *device, const struct span *span) {
  if (!span->pointer || span->size > 0)
    return span->pointer != NULL;
  const char *target = NULL;
  bool may_be_captured = span->flags & ACCGO_ATTACH && !span_is_watch(span) && program_needs(ACCGO_CAPTURES);
  if (may_be_captured && readable_bytes(span->pointer, 1) == 1)
    memcpy(&target, span->pointer, sizeof target);
  return target && present_translate(device, target) != target;
}

/* A region finds an array's copy through a struct in shared memory only if that has a copy too. */
static void copy_holders(struct plan *plan, struct device *device) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    FOR_EACH_SPAN(holder, plan) {
      if (holder->size > 0 || holder->shared_size == 0 || !(holder->flags & ACCGO_IMPLICIT))
        continue;
      FOR_EACH_SPAN(span, plan) {
        bool is_inside = (uintptr_t)span->pointer - (uintptr_t)holder->host < holder->shared_size;
        if (is_inside && points_to_copy(device, span)) {
          holder->size = holder->shared_size;
          has_grown = true;
        }
      }
    }
  }
}

void plan_mapping(struct plan *plan, struct device *device, const struct accgo_directive *directive) {
  if (device)
    pthread_mutex_lock(&device->lock);
  walk_items(plan, device, directive, FOR_MAPPING);
  if (device)
    copy_holders(plan, device);
  if (device)
    pthread_mutex_unlock(&device->lock);
  plan_sort(plan);
  join_virtual_bases(plan);
  widen_parents(plan);
}

void plan_snapshots(struct plan *plan, const struct accgo_directive *directive) {
  walk_items(plan, NULL, directive, FOR_SNAPSHOT);
}

void plan_update(struct plan *plan, struct device *device, const struct accgo_directive *directive) {
  pthread_mutex_lock(&device->lock);
  walk_items(plan, device, directive, FOR_UPDATE);
  pthread_mutex_unlock(&device->lock);
}
