#include "report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const fault_names[] = {
    [FAULT_STALE_HOST] = "stale-host",
    [FAULT_STALE_DEVICE] = "stale-device",
    [FAULT_UNWRITTEN] = "never-written",
    [FAULT_OUTSIDE] = "out-of-section",
    [FAULT_HOST_POINTER] = "host-pointer",
    [FAULT_DEVICE_POINTER] = "device-pointer",
    [FAULT_RACE] = "race",
    [FAULT_IMPLICIT_REDUCTION] = "implicit-reduction",
    [FAULT_MISSING_WAIT] = "missing-wait",
    [FAULT_FREED] = "freed-while-mapped",
};

static struct claim {
  struct claim *next;
  enum fault_kind kind;
  const char *file, *name;
  int64_t line;
} *claims;

static atomic_int report_count;

bool report_claim(enum fault_kind kind, place_t number, const struct label *label) {
  struct place *place = &places[number];
  if (place->reported_kind == (int)kind && place->reported_name == label->name)
    return false;
  place->reported_kind = (int)kind;
  place->reported_name = label->name;
  /* The same access may meet other arrays in later calls of its function. */
  const char *name = place->name && !place->directive ? place->name : label->name;
  for (const struct claim *claim = claims; claim; claim = claim->next)
    if (claim->kind == kind && claim->file == place->file && claim->line == place->line &&
        claim->name == name)
      return false;
  struct claim *claim = allocate_record(sizeof *claim);
  *claim = (struct claim){claims, kind, place->file, name, place->line};
  claims = claim;
  return true;
}

static const char *describe_act(const struct access *access) {
  if (places[access->place].directive)
    return access->is_write == access->on_device ? "upload" : "download";
  if (access->on_device)
    return access->is_write ? "device write" : "device read";
  return access->is_write ? "host write" : "host read";
}

struct report *report_begin(enum fault_kind kind, const struct access *access) {
  static struct report report;
  if (!report_claim(kind, access->place, &access->label))
    return NULL;
  report = (struct report){.kind = kind, .access = access, .act = describe_act(access)};
  message_add_element(&report.element, &access->label, access->element, access->size);
  message_add_stem(&report.stem, &access->label);
  const struct check_clause *clause = clause_of(&access->label);
  report.section = clause ? clause->name : report.stem.text;
  if (!clause) {
    static struct message open_section;
    open_section.length = 0;
    message_add(&open_section, "%s[start:length]", report.stem.text);
    report.section = open_section.text;
  }
  return &report;
}

static void add_place(struct message *message, const struct place *place, int64_t line) {
  if (place->file)
    message_add(message, "%s:%" PRId64 ": ", place->file, line);
}

#define ADD_ARGUMENTS(message, format)                                                             \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    message_add_list(message, format, arguments);                                                  \
    va_end(arguments);                                                                             \
  } while (0)

void report_error(struct report *report, const char *format, ...) {
  const struct place *place = &places[report->access->place];
  message_add(&report->text, "accgo: ");
  add_place(&report->text, place, place->line);
  message_add(&report->text, "error: ");
  ADD_ARGUMENTS(&report->text, format);
  message_add(&report->text, " [%s]\n", fault_names[report->kind]);
  if (report->access->on_device && place->name && !place->directive &&
      strcmp(place->name, report->stem.text) != 0)
    report_note(report, report->access->place, "it is reached through '%s' here", place->name);
}

void report_note(struct report *report, place_t place, const char *format, ...) {
  message_add(&report->text, "  ");
  add_place(&report->text, &places[place], places[place].line);
  message_add(&report->text, "note: ");
  ADD_ARGUMENTS(&report->text, format);
  message_add(&report->text, "\n");
}

void report_mapping(struct report *report) {
  const struct label *label = &report->access->label;
  const struct check_clause *clause = clause_of(label);
  const struct place *place = &places[label->directive];
  if (!clause) {
    if (place->directive)
      report_note(report, label->directive, "mapped by '%s'", place->directive);
    return;
  }
  message_add(&report->text, "  ");
  add_place(&report->text, place, clause->line);
  message_add(&report->text, "note: mapped by %s'%s(%s)' of this '%s'\n",
              clause->is_implicit ? "the implicit " : "", clause->clause, clause->name,
              place->directive);
}

void report_fix(struct report *report, const char *format, ...) {
  message_add(&report->text, "  fix: ");
  ADD_ARGUMENTS(&report->text, format);
  fflush(stdout);
  fprintf(stderr, "%s\n", report->text.text);
  report_count++;
}

const char *report_line(const struct report *report, place_t number) {
  static char texts[4][512];
  static size_t next;
  const struct place *place = &places[number];
  char *text = texts[next++ % COUNT_OF(texts)];
  if (!place->file)
    return "that point";
  if (place->file == places[report->access->place].file)
    snprintf(text, sizeof *texts, "line %" PRId64, place->line);
  else
    snprintf(text, sizeof *texts, "%s:%" PRId64, place->file, place->line);
  return text;
}

void reports_forget(void) { report_count = 0; }

void check_host_exit(void) {
  int count = report_count;
  if (count == 0)
    return;
  fflush(NULL);
  fprintf(stderr, "accgo: -fsanitize=acc found %d fault%s\n", count, count == 1 ? "" : "s");
  _exit(1);
}
