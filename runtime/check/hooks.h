/* The interface between code built with -fsanitize=acc and the checker. internal/passes and internal/hostcheck hold the
 * compiler's side. As in abi.h, nothing may change meaning or size. */
#ifndef ACCGO_CHECK_HOOKS_H
#define ACCGO_CHECK_HOOKS_H

#include "../core/base.h"

enum { CHECK_SCALAR, CHECK_ARRAY, CHECK_RECORD, CHECK_POINTER };

/* Enough of a C type to name the element at an offset. */
struct check_type {
  int64_t kind;
  int64_t size; /* 0 if it is not a constant */
  /* An array's element, or the array that a pointer in a section leads to. */
  const struct check_type *element;
  int64_t field_count;
  struct check_field {
    const char *name;
    int64_t offset;
    const struct check_type *type;
  } fields[];
};

/* Flags of a site. */
enum {
  CHECK_ATOMIC = 0x1,
  /* A read of a struct, which is a fault only if none of it was written. */
  CHECK_AGGREGATE = 0x2,
  /* A read that only serves to keep the bits around a bit-field. */
  CHECK_BITS = 0x4,
  /* A loop whose iterations run in order within each gang. */
  CHECK_GANG_ONLY = 0x8,
  /* A loop that gangs share. */
  CHECK_GANG_LOOP = 0x10,
  /* Not a loop, but the gangs of a region. */
  CHECK_GANGS = 0x20,
  /* A scalar that iterations may share as long as none sees another's value. */
  CHECK_TEMPORARY = 0x40,
  /* The access by which a reduction delivers its result. */
  CHECK_REDUCTION = 0x80,
  /* Memory that ends by a call, and not with its function. */
  CHECK_HEAP = 0x100,
  /* Gangs that do nothing but share one loop, which is then the site. */
  CHECK_ONE_LOOP = 0x200,
  /* Part of an update whose old or new value is put to use, as in list[count++]. */
  CHECK_CAPTURE = 0x400,
  /* A write of a struct or a range of bytes, which no atomic directive can make. */
  CHECK_BLOCK = 0x800,
  /* A region's own copy of a scalar that it only writes, so that the value is meant for the host and never gets there.
   */
  CHECK_LOST_RESULT = 0x1000,
};

/* An access, a variable, a loop or a call in the source. */
struct check_site {
  const char *file; /* null in a function with no lines, which takes those of its last call */
  int64_t line;
  const char *name; /* of the variable or pointer, or null */
  const struct check_type *type;
  const char *reducer; /* the operator, if the access is part of an update such as x += y */
  int64_t flags;
  /* The function, unless in a construct; and in host code, the outermost loop around the site that holds no directive.
   */
  const char *function;
  int64_t loop_line;
  /* These start as zero, and are the checker's. */
  uint64_t tag;
  struct allocation *allocation;
};

/* An access in a loop, with its address in three of the iterations. It moves evenly. */
struct check_sweep {
  struct check_site *site;
  const char *base;
  size_t size;
  int64_t is_write;
  const char *first, *second, *last;
};

/* The variables of one directive, for reports. */
struct check_clauses {
  int64_t is_known; /* the checker's */
  const char *file;
  int64_t line;
  int64_t count;
  struct check_clause {
    const char *name, *stem; /* "s.a[1:n]" and "s.a" */
    const char *clause;
    int64_t line;
    int64_t is_implicit;
    const struct check_type *type;
  } items[];
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK(result, name, parameters, arguments) result check_##name parameters;
#include "hooks.def"

struct hook_table {
#define HOOK(result, name, parameters, arguments) result(*name) parameters;
#include "hooks.def"
};
/* NOLINTEND(bugprone-macro-parentheses) */

/* The hooks of this copy of the runtime. */
extern const struct hook_table own_hooks;

#endif
