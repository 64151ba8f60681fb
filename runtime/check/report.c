#include "report.h"
#include "calls.h"

#include <ctype.h>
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
    if (claim->kind == kind && claim->file == place->file && claim->line == place->line && claim->name == name)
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

#define ADD_ARGUMENTS(message, format)                                                                                 \
  do {                                                                                                                 \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    message_add_list(message, format, arguments);                                                                      \
    va_end(arguments);                                                                                                 \
  } while (0)

place_t place_for_directive(const struct access *access) {
  return access->on_device && present_action ? place_of_directive(present_action->site) : access->place;
}

static bool is_in_mapping_function(const struct report *report, place_t number) {
  const struct place *place = &places[number], *mapping = &places[report->access->label.directive];
  return place->file == mapping->file && place->function == mapping->function;
}

/* A function such as axpy has many callers, and the fault is usually in one of them. */
static void note_callers(struct report *report) {
  enum { MOST_CALLERS = 4 };
  place_t place = place_for_directive(report->access);
  if (!report->access->label.directive)
    return;
  for (size_t i = 0; i < MOST_CALLERS && enclosing_call(i); i++) {
    if (is_in_mapping_function(report, place))
      return;
    place = place_of_site(enclosing_call(i)->site);
    report_note(report, place, "called from '%s' here", places[place].function);
  }
}

void report_error(struct report *report, const char *format, ...) {
  const struct place *place = &places[report->access->place];
  message_add(&report->text, "accgo: ");
  add_place(&report->text, place, place->line);
  message_add(&report->text, "error: ");
  ADD_ARGUMENTS(&report->text, format);
  message_add(&report->text, " [%s]\n", fault_names[report->kind]);
  if (report->access->on_device && place->name && !place->directive && strcmp(place->name, report->stem.text) != 0)
    report_note(report, report->access->place, "it is reached through '%s' here", place->name);
  note_callers(report);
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
  message_add(&report->text, "note: mapped by %s'%s(%s)' of this '%s'\n", clause->is_implicit ? "the implicit " : "",
              clause->clause, clause->name, place->directive);
}

void report_fix(struct report *report, const char *format, ...) {
  message_add(&report->text, "  fix: ");
  ADD_ARGUMENTS(&report->text, format);
  fflush(stdout);
  fprintf(stderr, "%s\n", report->text.text);
  report_count++;
}

static const char *spell_line(const struct report *report, const struct place *place, const char *prefix, int64_t line,
                              const char *suffix) {
  static char texts[4][512];
  static size_t next;
  char *text = texts[next++ % COUNT_OF(texts)];
  if (!place->file)
    return "that point";
  if (place->file == places[report->access->place].file)
    snprintf(text, sizeof *texts, "%sline %" PRId64 "%s", prefix, line, suffix);
  else
    snprintf(text, sizeof *texts, "%s%s:%" PRId64 "%s", prefix, place->file, line, suffix);
  return text;
}

const char *report_line(const struct report *report, place_t place) {
  return spell_line(report, &places[place], "", places[place].line, "");
}

static const char *spell_statement(const struct report *report, const struct place *place, const char *suffix) {
  if (place->loop_line)
    return spell_line(report, place, "the loop at ", place->loop_line, suffix);
  return spell_line(report, place, "", place->line, suffix);
}

const char *report_statement(const struct report *report, place_t place) {
  return spell_statement(report, &places[place], "");
}

/* Whether the access begins with the same variable as the clause does. */
static bool shares_name(const struct report *report) {
  const char *name = places[report->access->place].name, *stem = report->stem.text;
  if (!name || strncmp(name, stem, strlen(name)) != 0)
    return false;
  return !isalnum((unsigned char)stem[strlen(name)]) && stem[strlen(name)] != '_';
}

const char *report_statement_in_scope(const struct report *report, stamp_t written) {
  place_t place = place_for_directive(report->access);
  if (is_in_mapping_function(report, place) || shares_name(report))
    return report_statement(report, place);
  const struct call *call;
  for (size_t i = 0; (call = enclosing_call(i)); i++) {
    place_t caller = place_of_site(call->site);
    if (call->start / STAMP_TICK >= written / STAMP_TICK && is_in_mapping_function(report, caller))
      return report_statement(report, caller);
  }
  return spell_statement(report, &places[place], ", with the names that the data has there");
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
