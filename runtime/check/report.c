#include "report.h"
#include "calls.h"
#include "fortran.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *describe_verb(const struct access_info *access) {
  if (locations[access->location].directive)
    return access->is_write == access->on_device ? "upload" : "download";
  if (access->on_device)
    return access->is_write ? "device write" : "device read";
  return access->is_write ? "host write" : "host read";
}

const char *section_of(const struct label *label) {
  const struct check_clause *clause = clause_of(label);
  if (clause)
    return clause->name;
  if (label->shaped)
    return label->shaped;
  struct message text = {0};
  message_add_stem(&text, label);
  if (!label->type || label->type->kind == CHECK_ARRAY)
    message_add(&text, "[<start>:<length>]");
  return intern(text.text);
}

struct report *report_begin(enum fault_kind kind, const struct access_info *access, struct origin origin) {
  static struct report report;
  if (!cause_is_new(kind, access, origin))
    return NULL;
  report = (struct report){.kind = kind, .access = access, .verb = describe_verb(access)};
  message_add_element(&report.element, &access->label, access->element, access->size);
  message_add_stem(&report.stem, &access->label);
  report.section = section_of(&access->label);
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
  if (this_thread.running)
    return directive_location(this_thread.running->site);
  return access->on_device && current_action ? directive_location(current_action->site) : access->location;
}

static bool is_in_mapping_function(const struct report *report, location_t number) {
  return is_in_same_function(number, report->access->label.directive);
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
  if (label->leak) {
    struct message owner = {0};
    message_add_stem(&owner, &label->leak->label);
    report_note(report, label->leak->label.directive,
                "it has the memory of '%s', which was mapped here and never unmapped", owner.text);
    return;
  }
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

static void begin_choice(struct report *report) {
  message_add(&report->text, "%s", report->has_choice ? "; or " : "  fix: ");
  report->has_choice = true;
}

void report_choice(struct report *report, const char *format, ...) {
  begin_choice(report);
  ADD_ARGUMENTS(&report->text, format);
}

void report_fix(struct report *report, const char *format, ...) {
  begin_choice(report);
  ADD_ARGUMENTS(&report->text, format);
  if (is_in_fortran(report->access->location))
    spell_for_fortran(&report->text, report->stem.text);
  fflush(stdout);
  fprintf(stderr, "%s\n", report->text.text);
}

static const char *spell_line(const struct report *report, const struct location *location, const char *prefix,
                              int64_t line) {
  struct message text = {0};
  if (!location->file)
    return "that point";
  if (location->file == locations[report->access->location].file)
    message_add(&text, "%sline %" PRId64, prefix, line);
  else
    message_add(&text, "%s%s:%" PRId64, prefix, location->file, line);
  return intern(text.text);
}

const char *report_line(const struct report *report, location_t location) {
  return spell_line(report, &locations[location], "", locations[location].line);
}

const char *report_clause_line(const struct report *report, const struct label *label) {
  return spell_line(report, &locations[label->directive], "", clause_of(label)->line);
}

const char *report_statement(const struct report *report, location_t number) {
  const struct location *location = &locations[number];
  if (location->loop_line)
    return spell_line(report, location, "the loop at ", location->loop_line);
  return report_line(report, number);
}

const char *report_transfer(const struct report *report, location_t number, bool is_upload) {
  const struct location *location = &locations[number];
  if (!is_directive(number, "data"))
    return report_statement(report, number);
  return spell_line(report, location, is_upload ? "the start of the 'data' at " : "the end of the 'data' at ",
                    location->line);
}

bool report_shares_name(const struct report *report, location_t location) {
  const char *name = locations[location].name, *stem = report->stem.text;
  if (!name || strncmp(name, stem, strlen(name)) != 0)
    return false;
  return !isalnum((unsigned char)stem[strlen(name)]) && stem[strlen(name)] != '_';
}

struct insertion report_insertion(const struct report *report, timestamp_t written) {
  location_t location = location_for_fix(report->access);
  if (is_in_mapping_function(report, location) || report_shares_name(report, report->access->location))
    return (struct insertion){report->section, report_statement(report, location)};
  for (size_t i = 0; enclosing_call(i); i++) {
    const struct call *call = enclosing_call(i);
    location_t caller = site_location(call->site);
    if (call->start / TIMESTAMP_TICK >= written / TIMESTAMP_TICK && is_in_mapping_function(report, caller))
      return (struct insertion){report->section, report_statement(report, caller)};
  }
  struct label local = {.name = locations[report->access->location].name};
  return (struct insertion){local.name ? section_of(&local) : "<section>", report_statement(report, location)};
}
