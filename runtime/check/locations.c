#include "locations.h"
#include "../core/library.h"
#include "fortran.h"
#include "objects.h"
#include "order.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

struct location locations[MAX_LOCATIONS];
_Thread_local struct check_site *last_call;

static uint32_t hash_text(const char *text) {
  uint32_t hash = 2166136261U;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * 16777619U;
  return hash;
}

const char *intern(const char *text) {
  static struct interned {
    struct interned *next;
    char text[];
  } *buckets[1024];
  if (!text)
    return NULL;
  struct interned **link = &buckets[hash_text(text) % COUNT_OF(buckets)];
  while (*link && strcmp((*link)->text, text) != 0)
    link = &(*link)->next;
  if (!*link) {
    *link = allocate_record(sizeof **link + strlen(text) + 1);
    memcpy((*link)->text, text, strlen(text));
  }
  return (*link)->text;
}

/* Interns a location. Once the numbers run out it returns NOWHERE, and reports have no line. */
static location_t intern_location(struct location location) {
  static location_t buckets[1024], next[MAX_LOCATIONS];
  static int count = NOWHERE + 1;
  location_t *link = &buckets[((uintptr_t)location.file / 16 + (size_t)location.line) % COUNT_OF(buckets)];
  while (*link && memcmp(&locations[*link], &location, offsetof(struct location, claim)) != 0)
    link = &next[*link];
  if (!*link && count < MAX_LOCATIONS) {
    locations[count] = location;
    *link = (location_t)count++;
  }
  return *link;
}

location_t site_location(struct check_site *site) {
  if (!site->file)
    return last_call ? site_location(last_call) : NOWHERE;
  if (!site->tag) {
    location_t location =
        intern_location((struct location){.file = intern(site->file),
                                          .line = site->line,
                                          .name = intern(site->name),
                                          .reducer = intern(site->reducer),
                                          .function = intern(site->function),
                                          .loop_line = site->loop_line,
                                          .flags = site->flags & (CHECK_CAPTURE | CHECK_BLOCK | CHECK_GANG_LOOP)});
    site->tag = tag_of(location) | (site->flags & CHECK_ATOMIC ? TIMESTAMP_ATOMIC : 0);
  }
  return location_in(site->tag);
}

location_t directive_location(const struct accgo_site *site) {
  if (!site)
    return NOWHERE;
  struct location location = {.file = site->file, .line = site->line, .directive = intern(site->name)};
  location.function = intern(site->function);
  if (!site->file && last_call) {
    location.function = intern(last_call->function);
    location.file = last_call->file;
    location.line = last_call->line;
    location.name = intern(last_call->name);
  }
  location.file = intern(location.file);
  return intern_location(location);
}

void checker_add_caller(struct message *message) {
  if (last_call)
    message_add(message, "%s:%" PRId64 ": ", last_call->file, last_call->line);
}

static struct known_clauses {
  struct known_clauses *next;
  const struct check_clauses *clauses;
} *known_clauses;

void check_clauses(struct check_clauses *clauses) {
  if (__atomic_exchange_n(&clauses->is_known, true, __ATOMIC_RELAXED))
    return;
  /* A report may need the table after a dlclose. */
  Dl_info library;
  if (dladdr(clauses, &library) && library.dli_fname)
    open_library(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  struct known_clauses *known = allocate_record(sizeof *known);
  checker_enter();
  *known = (struct known_clauses){known_clauses, clauses};
  known_clauses = known;
  checker_leave();
}

const struct check_clause *clause_of(const struct label *label) {
  const struct location *directive = &locations[label->directive];
  if (!label->name || label->type || label->shaped || !directive->file)
    return NULL;
  for (const struct known_clauses *known = known_clauses; known; known = known->next) {
    const struct check_clauses *clauses = known->clauses;
    if (clauses->line != directive->line || strcmp(clauses->file, directive->file) != 0)
      continue;
    for (int64_t i = 0; i < clauses->count; i++)
      if (strcmp(clauses->items[i].name, label->name) == 0)
        return &clauses->items[i];
  }
  return NULL;
}

struct label label_of_site(const struct check_site *site, const char *base) {
  return (struct label){.name = intern(site->name), .base = base, .type = site->type, .site = location_in(site->tag)};
}

void checker_locate(struct span *span, const struct accgo_item *item, int64_t first, const struct span *table) {
  struct span_position *position = &span->position;
  if (table) {
    *position = table->position;
    if (position->depth < (int64_t)COUNT_OF(position->offsets))
      position->offsets[position->depth++] = (char *)span->pointer - table->base;
  }
  for (int64_t i = 0; i < (int64_t)COUNT_OF(position->strides); i++)
    position->strides[i] = first + i < item->rank ? item->dimensions[first + i].stride : 0;
  /* Copying an implicit range that runs off its array would damage the host's memory, and hide the wrong access. */
  if (span->flags & ACCGO_INFERRED && span->size > 0 && span->host >= span->base) {
    char *end = span->base + bytes_in_object(span->base, (size_t)(span_end(span) - span->base));
    span->size = end > span->host ? (size_t)(end - span->host) : 0;
  }
}

struct label label_of_span(const struct span *span, location_t directive) {
  struct label label = {.name = intern(span->name), .base = span->base, .position = span->position};
  label.directive = directive;
  if (!span->name)
    label.name = locations[directive].name;
  if (!span->owner)
    return label;
  /* The shape has only the member's own name, and the structs between are not known. */
  int owner = (int)strcspn(span->owner, "["), member = (int)strcspn(span->name, "[");
  struct message name = {0};
  message_add(&name, "%.*s%s.%.*s", owner, span->owner, span->owner[owner] ? "[]" : "", member, span->name);
  label.name = intern(name.text);
  label.shaped = intern(span->owner);
  return label;
}

void message_add_stem(struct message *message, const struct label *label) {
  const struct check_clause *clause = clause_of(label);
  const char *name = label->name ? label->name : "(unnamed)";
  message_add(message, "%s", clause ? clause->stem : name);
}

static int64_t add_index(struct message *message, int64_t offset, int64_t stride) {
  int64_t index = offset / stride - (offset % stride < 0);
  message_add(message, "[%" PRId64 "]", index);
  return offset - index * stride;
}

static const struct check_field *field_at(const struct check_type *record, int64_t offset) {
  const struct check_field *found = NULL;
  for (int64_t i = 0; i < record->field_count; i++)
    if (record->fields[i].offset <= offset && (!found || found->offset < record->fields[i].offset))
      found = &record->fields[i];
  return found;
}

/* Adds the subscripts and members that lead to an offset, and returns the type found there. */
static const struct check_type *add_path(struct message *message, const struct check_type *type, int64_t offset,
                                         const int64_t strides[2]) {
  for (int dimension = 0;; dimension++) {
    const struct check_field *field = field_at(type, offset);
    if (field) {
      message_add(message, "%s%s", field->name[0] ? "." : "", field->name);
      offset -= field->offset;
      type = field->type;
    } else if (type->kind == CHECK_ARRAY) {
      type = type->element;
      int64_t stride = type->size == 0 && dimension < 2 ? strides[dimension] : type->size;
      if (stride > 0)
        offset = add_index(message, offset, stride);
    } else {
      return type;
    }
  }
}

/* Only the bounds of a directive's own arrays are known, so the elements of any other are numbered from 1. */
static void add_fortran_path(struct message *message, const struct label *label, const struct check_type *type,
                             int64_t offset) {
  struct message stem = {0};
  message_add_stem(&stem, label);
  bool has_subscripts = add_fortran_subscripts(message, stem.text, label, &offset);
  while (type) {
    bool is_array = type->kind == CHECK_ARRAY;
    while (type->kind == CHECK_ARRAY)
      type = type->element;
    if (is_array && !has_subscripts && type->size > 0) {
      message_add(message, "(<element %" PRId64 ">)", offset / type->size + 1);
      offset %= type->size;
    }
    const struct check_field *field = field_at(type, offset);
    if (!field)
      return;
    message_add(message, "%%%s", field->name);
    offset -= field->offset;
    type = field->type;
    has_subscripts = false;
  }
}

void message_add_element(struct message *message, const struct label *label, const char *address, size_t size) {
  const struct check_clause *clause = clause_of(label);
  const struct check_type *type = clause ? clause->type : label->type;
  int64_t offset = (int64_t)((uintptr_t)address - (uintptr_t)label->base);
  message_add_stem(message, label);
  if (is_in_fortran(label->directive ? label->directive : label->site)) {
    add_fortran_path(message, label, type, offset);
    return;
  }
  if (!type) {
    bool is_scalar = size > 0 && size <= sizeof(long double);
    add_index(message, offset, is_scalar ? (int64_t)size : 1);
    return;
  }
  const struct span_position *position = &label->position;
  for (int64_t level = 0; level < position->depth; level++) {
    type = add_path(message, type, position->offsets[level], (int64_t[2]){0});
    if (type->kind != CHECK_POINTER)
      return;
    type = type->element;
  }
  add_path(message, type, offset, position->strides);
}
