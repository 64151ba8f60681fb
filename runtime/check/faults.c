/* The wording of each report. */
#include "report.h"

#include <stdio.h>
#include <string.h>

bool region_read_undefined;

static void note_writer(struct report *report, location_t writer, const char *side) {
  const struct location *location = &locations[writer];
  if (location->directive)
    report_note(report, writer, "written on the %s by this '%s'", side, location->directive);
  else if (location->file)
    report_note(report, writer, "written on the %s here", side);
  else
    report_note(report, writer, "written on the %s where the checker could not see it", side);
}

/* A bare 'async' is queue 0 here, but a queue of its own under other compilers. */
static const char *wait_for(const struct async_operation *operation) {
  static char text[32];
  snprintf(text, sizeof text, "wait(%lld)", (long long)operation->async);
  return operation->async == 0 ? "wait" : text;
}

void fault_stale(const struct access_info *access, timestamp_t written) {
  const char *other_side = access->on_device ? "host" : "device";
  struct report *report = report_begin(access->on_device ? FAULT_STALE_DEVICE : FAULT_STALE_HOST, access);
  if (!report)
    return;
  report_error(report, "%s of '%s', whose newer value is on the %s", report->verb, report->element.text, other_side);
  note_writer(report, location_in(written), other_side);
  report_mapping(report);
  const struct async_operation *writer = access->on_device ? NULL : unfinished_at(written);
  const char *line = report_statement_in_scope(report, written);
  if (writer)
    report_fix(report, "put '#pragma acc update self(%s) %s' before %s", report->section, wait_for(writer), line);
  else
    report_fix(report, "put '#pragma acc update %s(%s)' before %s", access->on_device ? "device" : "self",
               report->section, line);
}

static void fix_missing_copyout(struct report *report, location_t directive) {
  const struct check_clause *clause = clause_of(&report->access->label);
  const char *line = report_line(report, directive);
  if (!clause || directive != report->access->label.directive)
    report_fix(report, "use 'copyout(%s)' at %s, or put '#pragma acc update self(%s)' before it", report->section, line,
               report->section);
  else
    report_fix(report, "write '%s(%s)' in place of '%s(%s)' at %s",
               strcmp(clause->clause, "create") == 0 ? "copyout" : "copy", clause->name, clause->clause, clause->name,
               line);
}

void fault_lost(const struct access_info *reader, const struct loss *loss) {
  struct access_info access = *reader;
  access.label = loss->label;
  if (loss->kind == UNDEFINED) {
    fault_unwritten_download(&access, reader, loss->directive);
    return;
  }
  bool by_device = loss->kind == DISCARDED;
  struct report *report = report_begin(by_device ? FAULT_STALE_HOST : FAULT_STALE_DEVICE, &access);
  if (!report)
    return;
  bool is_overwritten = !by_device || loss->is_by_upload;
  report_error(report, "%s of '%s', whose newer value %s", report->verb, report->element.text,
               is_overwritten ? "was overwritten by an older one" : "was left on the device");
  note_writer(report, loss->writer, by_device ? "device" : "host");
  const char *directive = locations[loss->directive].directive;
  if (is_overwritten)
    report_note(report, loss->directive, "this '%s' copied the %s's older value over it", directive,
                by_device ? "host" : "device");
  else if (loss->directive != loss->label.directive && directive)
    report_note(report, loss->directive, "this '%s' deleted it without a copy", directive);
  report_mapping(report);
  if (is_overwritten)
    report_fix(report, "put '#pragma acc update %s(%s)' after the write, or copy less at %s",
               by_device ? "self" : "device", report->section, report_line(report, loss->directive));
  else
    fix_missing_copyout(report, loss->directive);
}

static void fix_missing_copyin(struct report *report, const char *alternative) {
  const struct label *label = &report->access->label;
  const struct check_clause *clause = clause_of(label);
  const char *line = report_line(report, label->directive);
  if (!label->directive)
    report_fix(report, "fill it first, in a region or with acc_memcpy_to_device");
  else if (!clause || (strcmp(clause->clause, "create") != 0 && strcmp(clause->clause, "copyout") != 0))
    report_fix(report, "put '#pragma acc update device(%s)' after %s%s", report->section, line, alternative);
  else
    report_fix(report, "write '%s(%s)' in place of '%s(%s)' at %s%s",
               strcmp(clause->clause, "create") == 0 ? "copyin" : "copy", clause->name, clause->clause, clause->name,
               line, alternative);
}

void fault_unwritten(const struct access_info *access, timestamp_t host_write) {
  location_t host_writer = location_in(host_write);
  region_read_undefined = true;
  struct report *report = report_begin(FAULT_UNWRITTEN, access);
  if (!report)
    return;
  report_error(report, "%s of '%s', which was never written on the device", report->verb, report->element.text);
  if (host_writer)
    note_writer(report, host_writer, "host");
  report_mapping(report);
  if (host_writer)
    report_fix(report, "put '#pragma acc update device(%s)' before %s", report->section,
               report_statement_in_scope(report, host_write));
  else
    fix_missing_copyin(report, "");
}

void fault_unwritten_download(const struct access_info *element, const struct access_info *reader,
                              location_t directive) {
  struct access_info access = *element;
  access.location = directive;
  struct report *report = report_begin(FAULT_UNWRITTEN, &access);
  if (!report)
    return;
  report_error(report,
               "this '%s' overwrites the host's '%s' with device memory that was never "
               "written",
               locations[directive].directive, report->element.text);
  if (reader)
    report_note(report, reader->location, "it is then read here");
  report_mapping(report);
  fix_missing_copyin(report, ", or copy back only the part that is written");
}

void fault_outside(const struct access_info *access, const char *section, size_t size) {
  struct report *report = report_begin(FAULT_OUTSIDE, access);
  if (!report)
    return;
  const struct label *label = &access->label;
  struct message bounds = {0};
  message_add_element(&bounds, label, section, access->size);
  message_add(&bounds, " to ");
  message_add_element(&bounds, label, section + size - 1, access->size);
  report_error(report, "%s of '%s', but only %s %s", report->verb, report->element.text, bounds.text,
               label->directive ? "are mapped" : "exist");
  report_mapping(report);
  if (label->directive)
    report_fix(report, "widen '%s' at %s to include '%s', or correct the index", report->section,
               report_line(report, label->directive), report->element.text);
  else
    report_fix(report, "make '%s' larger, or correct the index", report->stem.text);
}

void fault_unmapped_member(const struct access_info *access) {
  struct report *report = report_begin(FAULT_OUTSIDE, access);
  if (!report)
    return;
  report_error(report, "%s of '%s', but only other parts of its struct are mapped", report->verb, report->element.text);
  report_mapping(report);
  report_fix(report, "name it in a data clause at %s too", report_line(report, access->label.directive));
}

static const char *clause_for(const struct access_info *access) { return access->is_write ? "copy" : "copyin"; }

/* Suggests how to map the target of a pointer that was copied without it. A pointer in an array needs more than a
 * clause with the region's name for it, such as a[i].p. */
static void fix_shallow_copy(struct report *report, const struct label *holder) {
  const struct access_info *access = report->access;
  const struct check_clause *clause = clause_of(holder);
  const char *stem = report->stem.text, *directive = locations[holder->directive].directive;
  const char *line = report_line(report, directive ? holder->directive : location_for_fix(access));
  bool is_dynamic = directive && (!clause || strcmp(directive, "enter data") == 0);
  const char *kind = is_dynamic ? "copyin" : clause_for(access);
  const struct check_type *element = clause ? clause->type->element : NULL;
  bool is_of_table = element && stem[report->stem.length - 1] == ']';
  if (is_of_table && strcmp(clause->name, clause->stem) != 0 && element->kind == CHECK_SCALAR)
    report_fix(report, "write '%s[0:length]' in place of '%s' at %s", clause->name, clause->name, line);
  else if (directive && strchr(stem, '['))
    report_fix(report,
               "map the pointers with 'enter data' at %s, and then what each points to, as in "
               "'#pragma acc enter data copyin(%s[0:length])'",
               line, stem);
  else if (directive && !clause)
    report_fix(report, "put '#pragma acc enter data copyin(%s[0:length])' after %s", stem, line);
  else
    report_fix(report, "add '%s(%s[0:length])' at %s", kind, stem, line);
}

void fault_host_pointer(const struct access_info *access, const struct access_info *holder,
                        const struct label *present) {
  struct report *report = report_begin(FAULT_HOST_POINTER, access);
  if (!report)
    return;
  /* The region's name has a subscript such as [i], and the clause's can give its value. */
  if (strchr(report->stem.text, '[') && clause_of(&holder->label)) {
    struct message pointer = {0}, path = {0};
    message_add_element(&pointer, &holder->label, holder->element, sizeof(void *));
    message_add(&path, "%s", report->element.text + report->stem.length);
    report->stem = report->element = pointer;
    message_add(&report->element, "%s", path.text);
  }
  report_error(report, "%s of '%s' through a pointer to host memory", report->verb, report->element.text);
  if (access->label.directive)
    report_note(report, access->label.directive, "this '%s' copied the pointer, but not what it points to",
                locations[access->label.directive].directive);
  if (present) {
    report_note(report, present->directive, "its target was mapped here, but is not attached");
    report_fix(report, "put '#pragma acc enter data attach(%s)' before %s", report->stem.text,
               report_line(report, location_for_fix(access)));
  } else {
    fix_shallow_copy(report, &holder->label);
  }
}

/* Section 2.6.8 leaves this undefined. accgo copies around the pointer. */
void fault_attached_member(const struct access_info *access) {
  struct message element = {0}, stem = {0};
  message_add_element(&element, &access->label, access->element, access->size);
  message_add_stem(&stem, &access->label);
  if (!strchr(element.text + stem.length, '.'))
    return;
  struct report *report = report_begin(access->on_device ? FAULT_HOST_POINTER : FAULT_DEVICE_POINTER, access);
  if (!report)
    return;
  report_error(report,
               "%s of a struct whose pointer '%s' is attached; other compilers overwrite it with "
               "a %s address",
               report->verb, element.text, access->on_device ? "host" : "device");
  report_mapping(report);
  report_fix(report, "at %s, name the members that have changed in place of the whole struct",
             report_line(report, access->location));
}

void fault_absent(const struct access_info *access) {
  struct report *report = report_begin(FAULT_HOST_POINTER, access);
  if (!report)
    return;
  location_t region = location_for_fix(access);
  report_error(report, "%s of '%s', which is not present on the device", report->verb, report->element.text);
  report_note(report, region, "no clause of this '%s', or around it, maps '%s'", locations[region].directive,
              report->stem.text);
  report_fix(report, "add '%s(%s[0:length])' at %s", clause_for(access), report->stem.text,
             report_line(report, region));
}

void fault_invalid(const struct access_info *access) {
  struct report *report = region_read_undefined ? NULL : report_begin(FAULT_OUTSIDE, access);
  if (!report)
    return;
  report_error(report, "%s of '%s' through a pointer that is null or invalid on the device", report->verb,
               report->element.text);
  report_fix(report, "set '%s' before %s, and map what it points to with '%s(%s[0:length])'", report->stem.text,
             report_line(report, location_for_fix(access)), clause_for(access), report->stem.text);
}

void fault_device_pointer(const struct access_info *access) {
  struct report *report = report_begin(FAULT_DEVICE_POINTER, access);
  if (!report)
    return;
  report_error(report, "%s of '%s' through a pointer to device memory", report->verb, report->element.text);
  report_mapping(report);
  report_fix(report, "use the pointer in a region with 'deviceptr', or copy with "
                     "acc_memcpy_from_device and acc_memcpy_to_device");
}

static void fix_race(struct report *report, location_t other, bool other_writes, location_t loop) {
  const struct access_info *access = report->access;
  const char *stem = report->stem.text, *at_loop = report_line(report, loop);
  const char *reducer = locations[access->location].reducer;
  const char *at_write = report_line(report, access->is_write ? access->location : other);
  bool is_scalar = strcmp(stem, report->element.text) == 0;
  bool are_updates = reducer && locations[other].reducer;
  if (locations[access->location].is_capture && locations[other].is_capture)
    report_fix(report,
               "make the loop at %s 'seq'; or, if the order is free, update and read '%s' in one "
               "'#pragma acc atomic capture' at %s%s",
               at_loop, stem, at_write, access->label.directive ? "" : ", with a 'copy' clause for it");
  else if (are_updates && is_scalar)
    report_fix(report, "add 'reduction(%s:%s)' to the loop at %s", reducer, stem, at_loop);
  else if (are_updates && reducer[0] == 'm') /* max and min have no atomic */
    report_fix(report, "add 'reduction(%s:%s)' to the loop at %s", reducer, report->section, at_loop);
  else if (are_updates)
    report_fix(report, "put '#pragma acc atomic update' before %s, or add 'reduction(%s:%s)' at %s", at_write, reducer,
               report->section, at_loop);
  else if (access->is_write && other_writes && is_scalar && !access->label.directive)
    report_fix(report,
               "the host never sees this copy: add 'reduction(max:%s)' at %s, or 'copy(%s)' there "
               "and '#pragma acc atomic write' before %s",
               stem, at_loop, stem, at_write);
  else if (access->is_write && other_writes)
    report_fix(report,
               "add 'private(%s)' at %s if each iteration needs its own, or else put "
               "'#pragma acc atomic write' before %s",
               clause_of(&access->label) ? report->section : stem, at_loop, at_write);
  else
    report_fix(report, "make the loop at %s 'seq', or write to one array and read from another", at_loop);
}

void fault_race(const struct access_info *access, timestamp_t timestamp, bool other_writes,
                const struct check_site *loop_site) {
  location_t other = location_in(timestamp), loop = site_location((struct check_site *)loop_site);
  struct report *report = report_begin(FAULT_RACE, access);
  if (!report)
    return;
  report_claim(FAULT_RACE, other, &access->label); /* so that the other access does not report the same race */
  bool is_gangs = loop_site->flags & CHECK_GANGS && !(loop_site->flags & CHECK_ONE_LOOP);
  report_error(report, "%s of '%s', which another %s %s", report->verb, report->element.text,
               is_gangs ? "gang" : "iteration", other_writes ? "writes" : "reads");
  report_note(report, other, "%s here", other_writes ? "written" : "read");
  report_note(report, loop,
              is_gangs ? "the gangs of this region never wait for each other"
                       : "the iterations of this loop may run at the same time");
  report_mapping(report);
  bool are_updates = locations[other].reducer && locations[access->location].reducer;
  bool needs_reduction = are_updates && timeline.top->site != loop_site;
  if (is_gangs && !needs_reduction)
    report_fix(report, "give each step its own '#pragma acc parallel loop' or '#pragma acc serial'");
  else
    fix_race(report, other, other_writes, loop);
}

void fault_implicit_reduction(location_t loop) {
  static const struct check_type scalar = {.kind = CHECK_SCALAR};
  const struct location *location = &locations[loop];
  struct access_info access = {loop, .label = {.name = location->name, .type = &scalar}};
  struct report *report = report_begin(FAULT_IMPLICIT_REDUCTION, &access);
  if (!report)
    return;
  report_error(report,
               "this loop updates '%s' but has no 'reduction' clause for it; accgo adds one, "
               "and other compilers may not",
               location->name);
  report_fix(report, "add 'reduction(%s:%s)' to the loop at %s", location->reducer, location->name,
             report_line(report, loop));
}

void fault_unfinished(const struct access_info *access, const struct async_operation *operation, location_t other,
                      bool other_writes) {
  struct report *report = report_begin(FAULT_MISSING_WAIT, access);
  if (!report)
    return;
  long long queue = operation->async;
  report_error(report, "%s of '%s', which unfinished work on queue %lld %s", report->verb, report->element.text, queue,
               other_writes ? "writes" : "reads");
  if (other && !locations[other].directive)
    report_note(report, other, "%s here", other_writes ? "written" : "read");
  report_note(report, operation->directive, "queued by this '%s'", locations[operation->directive].directive);
  report_mapping(report);
  location_t location = location_for_fix(access);
  const char *directive = locations[location].directive;
  if (directive && strcmp(directive, "data") == 0)
    report_fix(report, "put '#pragma acc %s' before the %s of the 'data' at %s", wait_for(operation),
               access->is_write == access->on_device ? "start" : "end", report_line(report, location));
  else
    report_fix(report, "put '#pragma acc %s' before %s", wait_for(operation), report_statement(report, location));
}

void fault_freed(const struct access_info *access, bool is_variable) {
  struct report *report = report_begin(FAULT_FREED, access);
  if (!report)
    return;
  report_error(report, "'%s' %s while it is still mapped", report->stem.text,
               is_variable ? "ends its life" : "is freed");
  report_mapping(report);
  const char *directive = locations[access->label.directive].directive;
  if (directive && strcmp(directive, "data") == 0)
    report_fix(report, "end the 'data' region before %s", report_statement(report, access->location));
  else
    report_fix(report, "put '#pragma acc exit data delete(%s)' before %s", report->section,
               report_statement_in_scope(report, UINT64_MAX));
}
