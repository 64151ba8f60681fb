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

bool report_claim(enum fault_kind kind, location_t number, const struct label *label) {
  struct location *location = &locations[number];
  if (location->reported_kind == (int)kind && location->reported_name == label->name)
    return false;
  location->reported_kind = (int)kind;
  location->reported_name = label->name;
  /* The same access may meet other arrays in later calls of its function. */
  const char *name = location->name && !location->directive ? location->name : label->name;
  for (const struct claim *claim = claims; claim; claim = claim->next)
    if (claim->kind == kind && claim->file == location->file && claim->line == location->line && claim->name == name)
      return false;
  struct claim *claim = allocate_record(sizeof *claim);
  *claim = (struct claim){claims, kind, location->file, name, location->line};
  claims = claim;
  return true;
}

static const char *describe_verb(const struct access_info *access) {
  if (locations[access->location].directive)
    return access->is_write == access->on_device ? "upload" : "download";
  if (access->on_device)
    return access->is_write ? "device write" : "device read";
  return access->is_write ? "host write" : "host read";
}

struct report *report_begin(enum fault_kind kind, const struct access_info *access) {
  static struct report report;
  if (!report_claim(kind, access->location, &access->label))
    return NULL;
  report = (struct report){.kind = kind, .access = access, .verb = describe_verb(access)};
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

static void add_location(struct message *message, const struct location *location, int64_t line) {
  if (location->file)
    message_add(message, "%s:%" PRId64 ": ", location->file, line);
}

#define ADD_ARGUMENTS(message, format)                                                                                 \
  do {                                                                                                                 \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    message_add_list(message, format, arguments);                                                                      \
    va_end(arguments);                                                                                                 \
  } while (0)

location_t location_for_fix(const struct access_info *access) {
  return access->on_device && current_action ? directive_location(current_action->site) : access->location;
}

static bool is_in_mapping_function(const struct report *report, location_t number) {
  const struct location *location = &locations[number], *mapping = &locations[report->access->label.directive];
  return location->file == mapping->file && location->function == mapping->function;
}

/* A function such as axpy has many callers, and the fault is usually in one of them. */
static void note_callers(struct report *report) {
  enum { MAX_CALLERS = 4 };
  location_t location = location_for_fix(report->access);
  if (!report->access->label.directive)
    return;
  for (size_t i = 0; i < MAX_CALLERS && enclosing_call(i); i++) {
    if (is_in_mapping_function(report, location))
      return;
    location = site_location(enclosing_call(i)->site);
    report_note(report, location, "called from '%s' here", locations[location].function);
  }
}

void report_error(struct report *report, const char *format, ...) {
  const struct location *location = &locations[report->access->location];
  message_add(&report->text, "accgo: ");
  add_location(&report->text, location, location->line);
  message_add(&report->text, "error: ");
  ADD_ARGUMENTS(&report->text, format);
  message_add(&report->text, " [%s]\n", fault_names[report->kind]);
  if (report->access->on_device && location->name && !location->directive &&
      strcmp(location->name, report->stem.text) != 0)
    report_note(report, report->access->location, "it is reached through '%s' here", location->name);
  note_callers(report);
}

void report_note(struct report *report, location_t location, const char *format, ...) {
  message_add(&report->text, "  ");
  add_location(&report->text, &locations[location], locations[location].line);
  message_add(&report->text, "note: ");
  ADD_ARGUMENTS(&report->text, format);
  message_add(&report->text, "\n");
}

void report_mapping(struct report *report) {
  const struct label *label = &report->access->label;
  const struct check_clause *clause = clause_of(label);
  const struct location *location = &locations[label->directive];
  if (!clause) {
    if (location->directive)
      report_note(report, label->directive, "mapped by '%s'", location->directive);
    return;
  }
  message_add(&report->text, "  ");
  add_location(&report->text, location, clause->line);
  message_add(&report->text, "note: mapped by %s'%s(%s)' of this '%s'\n", clause->is_implicit ? "the implicit " : "",
              clause->clause, clause->name, location->directive);
}

void report_fix(struct report *report, const char *format, ...) {
  message_add(&report->text, "  fix: ");
  ADD_ARGUMENTS(&report->text, format);
  fflush(stdout);
  fprintf(stderr, "%s\n", report->text.text);
  report_count++;
}

static const char *spell_line(const struct report *report, const struct location *location, const char *prefix,
                              int64_t line, const char *suffix) {
  static char texts[4][512];
  static size_t next;
  char *text = texts[next++ % COUNT_OF(texts)];
  if (!location->file)
    return "that point";
  if (location->file == locations[report->access->location].file)
    snprintf(text, sizeof *texts, "%sline %" PRId64 "%s", prefix, line, suffix);
  else
    snprintf(text, sizeof *texts, "%s%s:%" PRId64 "%s", prefix, location->file, line, suffix);
  return text;
}

const char *report_line(const struct report *report, location_t location) {
  return spell_line(report, &locations[location], "", locations[location].line, "");
}

static const char *spell_statement(const struct report *report, const struct location *location, const char *suffix) {
  if (location->loop_line)
    return spell_line(report, location, "the loop at ", location->loop_line, suffix);
  return spell_line(report, location, "", location->line, suffix);
}

const char *report_statement(const struct report *report, location_t location) {
  return spell_statement(report, &locations[location], "");
}

/* Whether the access begins with the same variable as the clause does. */
static bool shares_name(const struct report *report) {
  const char *name = locations[report->access->location].name, *stem = report->stem.text;
  if (!name || strncmp(name, stem, strlen(name)) != 0)
    return false;
  return !isalnum((unsigned char)stem[strlen(name)]) && stem[strlen(name)] != '_';
}

const char *report_statement_in_scope(const struct report *report, timestamp_t written) {
  location_t location = location_for_fix(report->access);
  if (is_in_mapping_function(report, location) || shares_name(report))
    return report_statement(report, location);
  for (size_t i = 0; enclosing_call(i); i++) {
    const struct call *call = enclosing_call(i);
    location_t caller = site_location(call->site);
    if (call->start / TIMESTAMP_TICK >= written / TIMESTAMP_TICK && is_in_mapping_function(report, caller))
      return report_statement(report, caller);
  }
  return spell_statement(report, &locations[location], ", with the names that the data has there");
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
