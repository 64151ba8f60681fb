#include "causes.h"
#include "suppressions.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct cause {
  struct cause *next;
  struct origin origin;
  const struct claim *reported;
  timestamp_t last_met; /* by the line that was reported */
  bool is_inherited;    /* from the parent of this process */
};

/* The faults of one kind, line and variable. */
struct claim {
  struct claim *next;
  enum fault_kind kind;
  const char *file, *name;
  int64_t line;
  struct cause *cause; /* null if it is suppressed, or is the other access of a race */
  bool is_suppressed;
};

/* Both lists are oldest first. */
static struct cause *causes;
static struct claim *claims;

/* Finds or makes a claim, and leaves it in the location. Returns whether it is new. */
static bool make_claim(enum fault_kind kind, struct location *location, const struct label *label) {
  if (location->claim && location->claim->kind == kind && location->claimed_name == label->name)
    return false;
  /* The same access may meet other arrays in later calls of its function. */
  const char *name = location->name && !location->directive ? location->name : label->name;
  struct claim **link = &claims;
  for (; *link; link = &(*link)->next)
    if ((*link)->kind == kind && (*link)->file == location->file && (*link)->line == location->line &&
        (*link)->name == name)
      break;
  bool is_new = !*link;
  if (is_new) {
    *link = allocate_record(sizeof **link);
    **link = (struct claim){.kind = kind, .file = location->file, .name = name, .line = location->line};
  }
  location->claim = *link;
  location->claimed_name = label->name;
  return is_new;
}

static bool is_same_origin(const struct origin *a, const struct origin *b) {
  return a->place == b->place && a->name == b->name && a->object == b->object;
}

static bool explains(const struct cause *cause, enum fault_kind kind, const struct origin *origin) {
  bool is_cured_too = origin->since / TIMESTAMP_TICK <= cause->last_met / TIMESTAMP_TICK;
  return cause->reported->kind == kind && is_same_origin(&cause->origin, origin) && is_cured_too;
}

bool cause_is_new(enum fault_kind kind, const struct access_info *access, struct origin origin) {
  struct location *location = &locations[access->location];
  bool is_new = make_claim(kind, location, &access->label);
  struct claim *claim = location->claim;
  if (!is_new) {
    if (claim->cause && claim->cause->reported == claim && is_same_origin(&claim->cause->origin, &origin))
      claim->cause->last_met = timeline.now;
    return false;
  }
  claim->is_suppressed =
      is_suppressed(kind, location, this_thread.running ? this_thread.running->site->function : NULL);
  if (claim->is_suppressed)
    return false;
  struct cause **link = &causes;
  while (*link && ((*link)->is_inherited || !explains(*link, kind, &origin)))
    link = &(*link)->next;
  if (!*link) {
    *link = allocate_record(sizeof **link);
    **link = (struct cause){.origin = origin, .reported = claim, .last_met = timeline.now};
  }
  claim->cause = *link;
  return claim->cause->reported == claim;
}

bool was_claimed(enum fault_kind kind, location_t location) {
  return locations[location].claim && locations[location].claim->kind == kind;
}

void claim_other_access(const struct access_info *access, location_t other) {
  const struct claim *claim = locations[access->location].claim;
  if (claim->is_suppressed || (claim->cause && claim->cause->reported == claim))
    make_claim(claim->kind, &locations[other], &access->label);
}

void causes_forget(void) {
  for (struct cause *cause = causes; cause; cause = cause->next)
    cause->is_inherited = true;
}

/* Whether a claim is the first of a cause on its line, which is not that of the report. */
static bool adds_line(const struct claim *claim, const struct cause *cause) {
  if (claim->cause != cause || !claim->file)
    return false;
  const struct claim *first = claims;
  while (first->cause != cause || first->file != claim->file || first->line != claim->line)
    first = first->next;
  return first == claim && claim != cause->reported;
}

static void print_other_lines(const struct cause *cause) {
  const struct claim *reported = cause->reported;
  bool has_begun = false;
  for (const struct claim *claim = claims; claim && reported->file; claim = claim->next) {
    if (!adds_line(claim, cause))
      continue;
    if (!has_begun)
      fprintf(stderr, "accgo: %s:%" PRId64 ": note: the cause of this '%s' also shows at", reported->file,
              reported->line, fault_names[reported->kind]);
    bool is_near = claim->file == reported->file;
    fprintf(stderr, "%s %s%s%" PRId64, has_begun ? "," : "", is_near ? "line" : claim->file, is_near ? " " : ":",
            claim->line);
    has_begun = true;
  }
  if (has_begun)
    fputc('\n', stderr);
}

/* It takes no lock, since a region on another thread may hold that for ever. The lists only grow. */
void check_host_exit(void) {
  int count = 0;
  for (const struct cause *cause = causes; cause; cause = cause->next)
    count += !cause->is_inherited;
  if (count == 0)
    return;
  fflush(NULL);
  for (const struct cause *cause = causes; cause; cause = cause->next)
    if (!cause->is_inherited && cause->reported)
      print_other_lines(cause);
  fprintf(stderr, "accgo: -fsanitize=acc found %d fault%s\n", count, count == 1 ? "" : "s");
  fflush(stderr);
  _exit(1);
}
