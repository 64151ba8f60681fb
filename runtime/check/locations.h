/* Source locations, and the names of elements. */
#ifndef ACCGO_CHECK_LOCATIONS_H
#define ACCGO_CHECK_LOCATIONS_H

#include "checker.h"

#include <string.h>

/* A location has a small number, so that each element can remember where it was last touched. */
typedef uint16_t location_t;
enum { NOWHERE, MAX_LOCATIONS = 1 << 16 };

struct location {
  const char *file; /* null if it is not known */
  int64_t line;
  const char *directive; /* or library routine; null for an access */
  const char *name;      /* what the source calls the variable there, or null */
  const char *reducer;
  const char *function; /* null within a construct */
  int64_t loop_line;    /* as in check_site */
  int64_t flags;        /* those of its site that fixes depend on */
  /* The last fault here, which saves looking it up when it repeats. */
  struct claim *claim;
  const char *claimed_name;
};

extern struct location locations[MAX_LOCATIONS];

/* The calling thread's last host_call. */
extern _Thread_local struct check_site *last_call;

location_t site_location(struct check_site *site);
location_t directive_location(const struct accgo_site *site);

static inline bool is_directive(location_t location, const char *name) {
  return locations[location].directive && strcmp(locations[location].directive, name) == 0;
}

static inline bool is_in_same_function(location_t a, location_t b) {
  return locations[a].file == locations[b].file && locations[a].function == locations[b].function;
}

/* Whether a location is the call of a library routine. */
static inline bool is_routine(location_t location) {
  return locations[location].directive && strncmp(locations[location].directive, "acc_", strlen("acc_")) == 0;
}

/* Returns a permanent copy, which is the same pointer for equal texts. Null gives null. */
const char *intern(const char *text);

/* What is needed to name the elements of some memory. */
struct label {
  const char *name;              /* as in the clause, or null */
  const char *base;              /* the address of index 0 */
  const struct check_type *type; /* null if it is to be found from the clause */
  struct span_position position;
  location_t directive;    /* that mapped it */
  location_t site;         /* that declares it, if it is not mapped */
  const struct leak *leak; /* null unless the mapping was made for an earlier owner of the host memory */
  const char *shaped;      /* the clause's item whose shape leads to it, or null */
};

/* A mapping that has outlived its host memory. */
struct leak {
  struct label label;
  location_t ended_at; /* NOWHERE if the checker did not see the memory end */
};

struct label label_of_span(const struct span *span, location_t directive);
struct label label_of_site(const struct check_site *site, const char *base);

/* Null for a library routine. */
const struct check_clause *clause_of(const struct label *label);

/* Adds the variable's name without any section, or the name of the element at an address. size is that of the access,
 * and stands in for a type that is not known. */
void message_add_stem(struct message *message, const struct label *label);
void message_add_element(struct message *message, const struct label *label, const char *address, size_t size);

#endif
