/* An item's dimensions fall into levels: one that indexes through a pointer starts a new level. Each level is a block
 * of memory, whose elements are pointers unless it is the last. */
#include "plan.h"
#include "checker_table.h"
#include "error.h"
#include "managed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum purpose { FOR_MAPPING, FOR_SNAPSHOT, FOR_UPDATE };

struct walk {
  struct plan *plan;
  enum purpose purpose;
  const struct accgo_site *site;
  const struct accgo_item *item;
  int64_t index;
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
static const int64_t content_flags =
    ACCGO_TO | ACCGO_FROM | ACCGO_ALWAYS | ACCGO_ALWAYS_TO | ACCGO_ALWAYS_FROM | ACCGO_ZERO | ACCGO_POINTER;

static void add_span(const struct walk *walk, struct span span) {
  struct plan *plan = walk->plan;
  if (walk->purpose != FOR_SNAPSHOT && is_managed(span.host))
    span.size = 0;
  if (plan->count == plan->capacity) {
    plan->capacity = MAXIMUM(2 * plan->capacity, 8);
    struct span *spans = allocate_aligned(plan->capacity * sizeof span, _Alignof(struct span));
    if (plan->spans)
      memcpy(spans, plan->spans, plan->count * sizeof span);
    free(plan->spans);
    plan->spans = spans;
  }
  plan->spans[plan->count++] = span;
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

/* Visits each pointer of a table, or each run of an update, from one dimension inward. */
static void walk_elements(const struct walk *walk, const struct level *level, int64_t at, char *address, size_t table) {
  const struct accgo_item *item = walk->item;
  bool is_table = level->end < item->rank;
  if (is_table && at == level->end) {
    walk_level(walk, at, address, table);
  } else if (!is_table && at == level->contiguous) {
    add_span(walk,
             (struct span){.name = item->name, .flags = item->flags, .host = address, .size = (size_t)level->run});
  } else {
    for (int64_t i = 0; i < item->dimensions[at].extent; i++)
      walk_elements(walk, level, at + 1, address + i * item->dimensions[at].stride, table);
  }
}

static void walk_level(const struct walk *walk, int64_t first, char *address, size_t table) {
  const struct accgo_item *item = walk->item;
  struct level level = measure_level(walk, first);
  bool is_table = level.end < item->rank;
  struct span span = {
      .name = item->name,
      .flags = is_table ? item->flags & ~content_flags : item->flags,
      .base = address,
      .item = first == 0 ? walk->index : -1,
      .table = table,
  };
  if (first < item->rank && item->dimensions[first].length == ACCGO_THROUGH_POINTER) {
    span.pointer = (void **)address;
    memcpy(&span.base, address, sizeof span.base);
  } else {
    span.parent = item->parent;
    span.parent_size = (size_t)item->parent_size;
  }
  if (span.base) {
    span.host = span.base + level.offset;
    span.size = (size_t)level.reach;
  }
  if (walk->purpose == FOR_MAPPING && level.contiguous != first)
    fail(walk->site, acc_error_invalid_data_section, "'%s' is not contiguous, which only an update allows", item->name);
  if (checker() && walk->purpose == FOR_MAPPING)
    checker()->locate(&span, item, first, first > 0 ? &walk->plan->spans[table] : NULL);
  if (walk->purpose != FOR_UPDATE)
    add_span(walk, span);
  if (span.size > 0 && (is_table || walk->purpose == FOR_UPDATE))
    walk_elements(walk, &level, first, span.host, walk->plan->count - 1);
}

static void walk_item(const struct walk *walk) {
  const struct accgo_item *item = walk->item;
  if (item->flags & ACCGO_ATTACH) {
    add_span(walk, (struct span){.name = item->name, .flags = item->flags, .pointer = item->address, .item = -1});
    return;
  }
  for (int64_t i = 0; i < item->rank; i++)
    if (item->dimensions[i].extent < 0)
      fail(walk->site, acc_error_invalid_data_section, "'%s' has a negative length, %" PRId64, item->name,
           item->dimensions[i].extent);
  if (item->address)
    walk_level(walk, 0, item->address, 0);
}

static void walk_items(struct plan *plan, const struct accgo_directive *directive, enum purpose purpose) {
  for (int64_t i = 0; i < directive->item_count; i++) {
    const struct accgo_item *item = &directive->items[i];
    bool is_private = item->flags & ACCGO_PRIVATE;
    if (!(item->flags & ACCGO_LINK) && is_private == (purpose == FOR_SNAPSHOT))
      walk_item(&(struct walk){plan, purpose, directive->site, item, i});
  }
}

/* Of equal spans, one that can create the data goes before one that only finds it. */
static int span_rank(const struct span *span) {
  bool only_finds = span->flags & (ACCGO_PRESENT | ACCGO_NO_CREATE);
  bool is_implicit = span->flags & ACCGO_IMPLICIT;
  return 2 * only_finds + is_implicit;
}

static int compare_spans(const void *left, const void *right) {
  const struct span *a = left, *b = right;
  if (a->host != b->host)
    return (uintptr_t)a->host < (uintptr_t)b->host ? -1 : 1;
  if (a->size != b->size)
    return a->size > b->size ? -1 : 1;
  if (span_rank(a) != span_rank(b))
    return span_rank(a) - span_rank(b);
  return (a->item > b->item) - (a->item < b->item);
}

/* A flexible array member reaches past its struct, and the members before it must leave room. */
static void widen_parents(struct plan *plan) {
  const struct span *later = NULL;
  for (size_t i = plan->count; i-- > 0;) {
    struct span *span = &plan->spans[i];
    if (!span->parent || span->size == 0)
      continue;
    span->parent_size = MAXIMUM(span->parent_size, (size_t)(span->host - span->parent) + span->size);
    if (later && later->parent == span->parent)
      span->parent_size = MAXIMUM(span->parent_size, later->parent_size);
    later = span;
  }
}

void plan_mapping(struct plan *plan, const struct accgo_directive *directive) {
  walk_items(plan, directive, FOR_MAPPING);
  if (plan->count > 1)
    qsort(plan->spans, plan->count, sizeof *plan->spans, compare_spans);
  widen_parents(plan);
}

void plan_snapshots(struct plan *plan, const struct accgo_directive *directive) {
  walk_items(plan, directive, FOR_SNAPSHOT);
}

void plan_update(struct plan *plan, const struct accgo_directive *directive) {
  walk_items(plan, directive, FOR_UPDATE);
}

void plan_release(struct plan *plan) {
  free(plan->spans);
  *plan = (struct plan){0};
}
