/* The contiguous spans of host memory that a directive acts on. items.h makes them. */
#ifndef ACCGO_PLAN_H
#define ACCGO_PLAN_H

#include "base.h"

/* What the checker needs to name the elements of a span. */
struct span_position {
  int64_t depth, offsets[3]; /* of the pointer that leads to it, in each table on the way */
  int64_t strides[2];        /* of its first dimensions, or 0 */
};

/* A variable, a section, a table of pointers, or one row behind such a table. */
struct span {
  const char *name; /* null for a library routine */
  int64_t flags;
  char *host;
  size_t size;    /* 0 for an empty section, a null pointer, shared memory or an attach */
  char *base;     /* the address of index 0 */
  void **pointer; /* where base was loaded from, or null */
  int64_t item;   /* its item's index if it is that item's first level, or else -1 */
  size_t table;   /* for a row of an unsorted plan, the index of its table's span */
  char *parent;
  size_t parent_size;
  char *initial; /* what to upload, if not the host's present value */
  struct span_position position;
  size_t shared_size; /* its size, if that is 0 since the device shares the memory */
  bool is_table;      /* its elements are pointers to rows */
  bool is_run;        /* one of the pieces of a section with holes */
  bool is_tail;       /* a flexible array member */
  bool is_moved;      /* for the checker: its copy has its contents already */
  const char *owner;  /* for what a shape leads to, the name of the clause's item; else null */

  /* For an attach of a row of pointers: how many, and the bytes from one to the next. */
  int64_t pointer_count, pointer_stride;

  /* While a row is being mapped: the allocation that it may share with others, or null, and its place there. */
  struct row_group *group;
  size_t group_offset;

  /* The results of mapping it. */
  bool is_mapped;    /* it holds a reference to its entries, or has a snapshot */
  bool is_deferred;  /* it is mapped after the inferred spans */
  bool is_attached;  /* its pointer was attached, and is to be detached */
  bool is_new_copy;  /* this directive has just made its device copy from the host's value */
  bool is_constant;  /* it is left unmapped, since a lasting copy of a constant has it */
  char *device_base; /* the device address for base */
  char *before;      /* for an ACCGO_UNCERTAIN span, what the device held before the region ran; or null */
};

/* The spans of one directive. */
struct plan {
  struct span *spans;
  size_t count, capacity;
};

static inline struct span *plan_end(const struct plan *plan) { return plan->spans ? plan->spans + plan->count : NULL; }

#define FOR_EACH_SPAN(each, plan) for (struct span * (each) = (plan)->spans; (each) != plan_end(plan); (each)++)

static inline char *span_end(const struct span *span) { return span->host + span->size; }

/* Whether a span only marks data that may receive attached pointers, as ACCGO_ATTACH explains. */
static inline bool span_is_watch(const struct span *span) {
  return span->flags & ACCGO_ATTACH && span->flags & ACCGO_TO;
}

void plan_add(struct plan *plan, struct span span);

/* Orders the spans by address, with enclosing ones first. */
void plan_sort(struct plan *plan);

void plan_release(struct plan *plan);

#endif
