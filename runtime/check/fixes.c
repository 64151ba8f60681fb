#include "fixes.h"
#include "objects.h"
#include "shadow.h"

#include <stdio.h>

const char *const operand_names[2] = {[COPY_DESTINATION] = "destination", [COPY_SOURCE] = "source"};

static const char *wait_for(const struct async_operation *operation) {
  static char text[80];
  const struct device *current = this_thread.running ? this_thread.running->device : this_thread.device;
  bool is_bare = operation->async == BARE_ASYNC;
  if (current && current != operation->device)
    snprintf(text, sizeof text, "wait(devnum: %d: queues: %lld)", operation->device->number,
             (long long)operation->async);
  else
    snprintf(text, sizeof text, is_bare ? "wait" : "wait(%lld)", (long long)operation->async);
  return text;
}

/* The line of the access, or of its construct. */
static const char *line_for_fix(const struct report *report) {
  return report_line(report, location_for_fix(report->access));
}

static bool is_written_clause(const struct check_clause *clause, const char *name) {
  return clause && !clause->is_implicit && strcmp(clause->clause, name) == 0;
}

/* The clause may have other variables, which are to stay in it. */
static const char *move_to_clause(const struct report *report, const char *name) {
  const struct label *label = &report->access->label;
  struct message text = {0};
  message_add(&text, "move '%s' from '%s' to a '%s' clause at %s", clause_of(label)->name, clause_of(label)->clause,
              name, report_clause_line(report, label));
  return intern(text.text);
}

/* A clause that maps some more data at a directive. */
static const char *clause_for(const struct report *report, location_t directive) {
  return report->access->is_write && !is_directive(directive, "enter data") ? "copy" : "copyin";
}

/* The statement of the host's last write to a mapping, if an update after it could name the data; else NOWHERE. That
 * is a better place than before the construct, where a time loop would repeat it over the device's newer values. */
static location_t place_of_host_write(const struct report *report, const struct mapping *mapping) {
  location_t writer = mapping ? mapping->last_host_writer : NOWHERE;
  if (!writer || locations[writer].directive)
    return NOWHERE;
  if (is_in_same_function(writer, mapping->label.directive) || report_shares_name(report, writer))
    return writer;
  const struct call *call = &mapping->writing_call, *running = call_from(mapping->label.directive);
  bool has_returned = !running || running->site != call->site || running->start != call->start;
  return call->site && has_returned ? site_location(call->site) : NOWHERE;
}

/* An update passes over such a pointer. */
static bool is_attached_pointer(const struct mapping *mapping, const struct access_info *access) {
  char *value;
  if (access->size != sizeof value || !lies_in(access->element + sizeof value - 1, mapping->host, mapping->size))
    return false;
  memcpy(&value, mapping_to_device(mapping, access->element), sizeof value);
  struct allocation *target = allocation_at(value);
  return target && mapping_at(target, value) && memcmp(&value, access->element, sizeof value) != 0;
}

void fix_missing_update(struct report *report, timestamp_t written) {
  const struct access_info *access = report->access;
  const char *side = access->on_device ? "device" : "self";
  struct insertion update = report_insertion(report, written);
  const struct mapping *mapping = mapping_next(NULL, access->element, 1);
  if (access->on_device && mapping && is_attached_pointer(mapping, access)) {
    bool has_same_names = update.section == report->section;
    report_fix(report, "put '#pragma acc enter data attach(%s)' before %s",
               has_same_names ? report->element.text : "<pointer>", update.statement);
    return;
  }
  location_t host_write = access->on_device ? place_of_host_write(report, mapping) : NOWHERE;
  if (host_write)
    update = (struct insertion){report->section, report_statement(report, host_write)};
  /* The update comes before what the running construct has written. */
  timestamp_t until = access->on_device ? timeline.levels->iteration : UINT64_MAX;
  if (mapping && mapping->host_snapshot &&
      mapping_has_newer(mapping, access->on_device ? DEVICE_NEWER : HOST_NEWER, until)) {
    report_note(report, NOWHERE, "other parts of '%s' are newer on the %s, and an update of those would lose them",
                report->stem.text, access->on_device ? "device" : "host");
    update.section = "<part>";
  }
  const struct async_operation *writer = access->on_device ? NULL : unfinished_at(written);
  if (writer)
    report_fix(report, "put '#pragma acc update self(%s) %s' before %s", update.section, wait_for(writer),
               update.statement);
  else if (host_write)
    report_fix(report, "put '#pragma acc update device(%s)' after %s", update.section, update.statement);
  else
    report_fix(report, "put '#pragma acc update %s(%s)' before %s", side, update.section, update.statement);
}

void fix_overwritten(struct report *report, const struct loss *loss) {
  bool by_device = loss->kind == DISCARDED;
  report_note(report, NOWHERE, "the part of '%s' that the %s wrote has to be copied first", report->stem.text,
              by_device ? "device" : "host");
  report_fix(report, "put '#pragma acc update %s(<part>)' before %s", by_device ? "self" : "device",
             report_transfer(report, loss->directive, loss->is_by_upload));
}

void fix_missing_copyout(struct report *report, location_t directive) {
  const struct label *label = &report->access->label;
  const struct check_clause *clause = clause_of(label);
  bool has_same_names = locations[directive].function == locations[label->directive].function ||
                        clause_of(&(struct label){.name = label->name, .directive = directive});
  if (!clause || directive != label->directive)
    report_fix(report, "put '#pragma acc update self(%s)' before %s", has_same_names ? report->section : "<section>",
               report_transfer(report, directive, false));
  else if (clause->is_implicit)
    report_fix(report, "add 'copy(%s)' at %s", clause->name, report_line(report, directive));
  else
    report_fix(report, "%s", move_to_clause(report, is_written_clause(clause, "create") ? "copyout" : "copy"));
}

/* The clause that would also copy the data in, or null if there is none. */
static const char *clause_with_copyin(const struct label *label) {
  if (is_written_clause(clause_of(label), "create"))
    return "copyin";
  return is_written_clause(clause_of(label), "copyout") ? "copy" : NULL;
}

void fix_unwritten_read(struct report *report) {
  const struct label *label = &report->access->label;
  if (label->leak)
    fix_leak(report, label->leak);
  else if (!label->directive)
    report_fix(report, "put 'acc_memcpy_to_device(%s, <source>, <bytes>);' before %s",
               is_routine(report->access->location) ? "<destination>" : report->stem.text, line_for_fix(report));
  else if (clause_with_copyin(label))
    report_fix(report, "%s", move_to_clause(report, clause_with_copyin(label)));
  else
    fix_missing_update(report, 0);
}

static bool has_one_dimension(const struct check_clause *clause) {
  const char *bounds = clause->name + strlen(clause->stem);
  return *bounds == '[' && !strstr(bounds, "][");
}

/* A section of the clause's variable, with its bounds left to the user. */
static const char *other_section(const struct check_clause *clause) {
  return has_one_dimension(clause) ? section_of(&(struct label){.name = clause->stem}) : "<section>";
}

void fix_unwritten_download(struct report *report, bool is_read) {
  const struct label *label = &report->access->label;
  const struct check_clause *clause = clause_of(label);
  if (label->leak) {
    fix_leak(report, label->leak);
  } else if (!label->directive) {
    report_fix(report, "make '<bytes>' the size at %s", line_for_fix(report));
  } else if (!clause_with_copyin(label)) {
    report_fix(report, "put '#pragma acc update device(%s)' after %s", report->section,
               report_line(report, label->directive));
  } else if (is_read || report->access->location != label->directive) {
    report_fix(report, "%s", move_to_clause(report, clause_with_copyin(label)));
  } else {
    report_choice(report, "%s", move_to_clause(report, clause_with_copyin(label)));
    report_fix(report, "if the device uses only a part, write '%s' in place of '%s' at %s", other_section(clause),
               clause->name, report_clause_line(report, label));
  }
}

bool has_own_bounds(const struct label *label) {
  const struct check_clause *clause = clause_of(label);
  return clause ? strcmp(clause->name, clause->stem) != 0 : label->directive != NOWHERE && !label->shaped;
}

static bool is_past_its_array(const struct access_info *access) {
  size_t reach = (size_t)(access->element - access->label.base) + 1;
  return access->element >= access->label.base && bytes_in_object(access->label.base, reach) < reach;
}

static void fix_subscript(struct report *report) {
  const struct location *access = &locations[report->access->location];
  report_fix(report, "make '<index>' the subscript of '%s' at %s", access->name ? access->name : report->stem.text,
             report_line(report, report->access->location));
}

void fix_outside(struct report *report) {
  const struct label *label = &report->access->label;
  const struct check_clause *clause = clause_of(label);
  bool overruns_array = clause && clause->is_implicit && is_past_its_array(report->access);
  if (label->leak)
    fix_leak(report, label->leak);
  else if (!has_own_bounds(label) || overruns_array)
    fix_subscript(report);
  else if (!clause)
    report_fix(report, "make '<bytes>' the size at %s", report_line(report, label->directive));
  else if (clause->is_implicit)
    report_fix(report, "add 'copy(%s)' at %s", other_section(clause), report_line(report, label->directive));
  else
    report_fix(report, "write '%s' in place of '%s' at %s", other_section(clause), clause->name,
               report_clause_line(report, label));
}

void fix_unmapped_member(struct report *report) {
  location_t directive = report->access->label.directive;
  if (!directive || is_routine(directive))
    directive = location_for_fix(report->access);
  report_fix(report, "add '%s(<member>)' at %s", clause_for(report, directive), report_line(report, directive));
}

static void fix_by_mapping(struct report *report, const char *pointer, location_t directive) {
  report_fix(report, "add '%s(%s[0:<length>])' at %s", clause_for(report, directive), pointer,
             report_line(report, directive));
}

void fix_shallow_copy(struct report *report, const struct label *holder) {
  const struct check_clause *clause = clause_of(holder);
  const char *stem = report->stem.text;
  const struct check_type *element = clause ? clause->type->element : NULL;
  bool is_of_table = element && element->kind == CHECK_SCALAR && stem[report->stem.length - 1] == ']';
  if (is_of_table && has_own_bounds(holder) && !clause->is_implicit) {
    report_fix(report, "write '%s[0:<length>]' in place of '%s' at %s", clause->name, clause->name,
               report_clause_line(report, holder));
    return;
  }
  if (strchr(stem, '['))
    report_note(report, NOWHERE,
                "each element that the device uses needs the same; a loop of 'enter data' can map many");
  /* Where the pointer has no clause that more can be added to, the construct has to map its target. */
  bool can_extend = clause && !is_directive(holder->directive, "declare");
  fix_by_mapping(report, stem, can_extend ? holder->directive : location_for_fix(report->access));
}

void fix_not_attached(struct report *report) {
  report_fix(report, "add 'attach(%s)' at %s", report->stem.text, line_for_fix(report));
}

void fix_whole_update(struct report *report, const char *updated) {
  const struct access_info *access = report->access;
  const char *line = report_line(report, access->location);
  report_note(report, NOWHERE, "an update has to name only the members that have changed");
  if (updated)
    report_fix(report, "write '<members>' in place of '%s' at %s", updated, line);
  else
    report_fix(report, "remove the call of '%s' at %s, and put '#pragma acc update %s(<members>)' before %s",
               locations[access->location].directive, line, access->on_device ? "device" : "self", line);
}

void fix_absent(struct report *report, const char *pointer) {
  fix_by_mapping(report, pointer, location_for_fix(report->access));
}

void fix_invalid(struct report *report) {
  const char *stem = report->stem.text, *line = line_for_fix(report);
  report_fix(report, "put '%s = <address>;' before %s, and add '%s(%s[0:<length>])' at %s", stem, line,
             clause_for(report, location_for_fix(report->access)), stem, line);
}

/* Unlike 'serial', 'kernels' copies out the scalars that the statement sets. */
void fix_device_pointer(struct report *report) {
  location_t location = report->access->location;
  report_note(report, NOWHERE, "the host can reach it only with acc_memcpy_from_device and acc_memcpy_to_device");
  report_fix(report, "put '#pragma acc kernels deviceptr(%s)' before %s",
             locations[location].name ? locations[location].name : "<pointer>", report_statement(report, location));
}

void fix_copy_pointer(struct report *report, const struct copy_operand operands[2], int which) {
  const struct copy_operand *wrong = &operands[which], *other = &operands[!which];
  const char *routine = locations[report->access->location].directive, *line = line_for_fix(report);
  bool is_swapped = other->is_on_device != other->should_be_on_device && other->is_on_device != wrong->is_on_device;
  if (is_swapped)
    report_fix(report, "swap the first two arguments at %s", line);
  else if (wrong->released_at)
    report_fix(report, "move %s before %s", line, report_transfer(report, wrong->released_at, false));
  else if (wrong->is_mapped)
    report_fix(report, "pass the %s through 'acc_deviceptr' at %s", operand_names[which], line);
  else if (wrong->is_on_device)
    report_fix(report, "write 'acc_memcpy_device%s' in place of '%s' at %s", strstr(routine, "_async") ? "_async" : "",
               routine, line);
  else
    report_fix(report, "make '<device pointer>' the %s at %s", operand_names[which], line);
}

void fix_copy_size(struct report *report, size_t room) {
  report_fix(report, "make '%zu' the size at %s", room, line_for_fix(report));
}

/* With no loop to share, the gangs of a parallel construct would each run all of it. */
static void fix_by_seq(struct report *report, location_t loop) {
  location_t region = location_for_fix(report->access);
  bool is_parallel = is_directive(region, "parallel") || is_directive(region, "parallel loop");
  if (is_parallel && locations[loop].flags & CHECK_GANG_LOOP)
    report_fix(report, "make the loop at %s 'seq', and give the region at %s 'num_gangs(1)'", report_line(report, loop),
               report_line(report, region));
  else
    report_fix(report, "make the loop at %s 'seq'", report_line(report, loop));
}

void fix_reduction(struct report *report, const char *variable, location_t loop) {
  report_fix(report, "add 'reduction(%s:%s)' at %s", locations[report->access->location].reducer, variable,
             report_line(report, loop));
}

/* What a clause of the loop can call the data, or null if the access has another name for it. */
static const char *name_for_clause(const struct report *report) {
  const struct label *label = &report->access->label;
  if (!report_shares_name(report, report->access->location) || strpbrk(report->stem.text, ".>["))
    return NULL;
  bool is_whole_variable = label->type && label->type->size > 0;
  return is_whole_variable ? report->stem.text : report->section;
}

/* Whether a directive before one line would make both accesses atomic. */
static bool is_one_scalar_statement(const struct location *a, const struct location *b) {
  return a->file == b->file && a->line == b->line && !((a->flags | b->flags) & CHECK_BLOCK);
}

static void fix_racing_updates(struct report *report, location_t other, location_t loop) {
  const struct location *access = &locations[report->access->location];
  const char *variable = name_for_clause(report);
  bool is_scalar = strcmp(report->stem.text, report->element.text) == 0;
  bool has_atomic = access->reducer[0] != 'm'; /* max and min have none */
  if (has_atomic && !(is_scalar && variable) && is_one_scalar_statement(access, &locations[other]))
    report_choice(report, "put '#pragma acc atomic update' before %s", report_line(report, report->access->location));
  if (variable && access->reducer == locations[other].reducer)
    fix_reduction(report, variable, loop);
  else
    fix_by_seq(report, loop);
}

static void offer_private(struct report *report, location_t loop) {
  const struct label *label = &report->access->label;
  const struct location *mapper = &locations[label->directive];
  const char *variable = name_for_clause(report);
  bool is_on_loop = mapper->file == locations[loop].file && mapper->line == locations[loop].line;
  if (variable && is_on_loop && clause_of(label) && !clause_of(label)->is_implicit)
    report_choice(report, "if each iteration needs its own, %s", move_to_clause(report, "private"));
  else if (variable)
    report_choice(report, "if each iteration needs its own, add 'private(%s)' at %s", variable,
                  report_line(report, loop));
}

void fix_race(struct report *report, location_t other, enum conflict conflict, location_t loop) {
  const struct access_info *access = report->access;
  const struct location *here = &locations[access->location];
  const char *line = report_line(report, access->location);
  if (here->flags & locations[other].flags & CHECK_CAPTURE) {
    report_note(report, NOWHERE, "if the order is free, one '#pragma acc atomic capture' can update and read '%s'%s",
                report->stem.text, access->label.directive ? "" : ", with a 'copy' clause for it");
  } else if (here->reducer && locations[other].reducer) {
    fix_racing_updates(report, other, loop);
    return;
  } else if (conflict == WITH_LOST_WRITE) {
    report_note(report, NOWHERE, "the host never sees this copy of '%s'", report->stem.text);
    report_fix(report, "add 'copy(%s)' at %s, and put '#pragma acc atomic write' before %s", report->stem.text,
               line_for_fix(report), line);
    return;
  } else if (conflict == WITH_BOTH) {
    offer_private(report, loop);
  } else if (conflict == WITH_READ || !access->is_write) {
    if (strchr(report->element.text, '['))
      report_note(report, NOWHERE, "to keep the loop parallel, write to one array and read from another");
  } else if (is_one_scalar_statement(here, &locations[other])) {
    report_choice(report, "if any one of the values will do, put '#pragma acc atomic write' before %s", line);
  }
  fix_by_seq(report, loop);
}

void fix_gang_race(struct report *report, location_t region) {
  report_note(report, NOWHERE,
              "to keep many gangs, give each step its own '#pragma acc parallel loop' or '#pragma acc serial'");
  report_fix(report, "give the region at %s 'num_gangs(1)'", report_line(report, region));
}

void fix_missing_wait(struct report *report, const struct async_operation *operation) {
  const struct access_info *access = report->access;
  report_fix(report, "put '#pragma acc %s' before %s", wait_for(operation),
             report_transfer(report, location_for_fix(access), access->is_write == access->on_device));
}

void fix_leak(struct report *report, const struct leak *leak) {
  struct insertion exit = {section_of(&leak->label), "<the end of its life>"};
  if (leak->ended_at && report->kind == FAULT_FREED)
    exit = report_insertion(report, UINT64_MAX);
  else if (leak->ended_at)
    exit.statement = report_statement(report, leak->ended_at);
  if (leak->ended_at && is_directive(leak->label.directive, "data"))
    report_fix(report, "move %s after %s", report_line(report, leak->ended_at),
               report_transfer(report, leak->label.directive, false));
  else
    report_fix(report, "put '#pragma acc exit data delete(%s) finalize' before %s", exit.section, exit.statement);
}

void fix_unchecked_device(struct report *report) {
  location_t location = report->access->location;
  if (is_routine(location))
    report_fix(report, "remove the call of '%s' at %s", locations[location].directive, report_line(report, location));
  else
    report_fix(report, "remove the directive at %s", report_line(report, location));
}
