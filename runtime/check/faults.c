/* The wording of each report up to its fix, and what its cause is taken to be. */
#include "fixes.h"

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

/* The origin of a fault that a change to a variable's clause, or an update of it, would cure. */
static struct origin origin_in_mapping(const struct label *label, timestamp_t since) {
  return (struct origin){label->directive, label->name, label->directive ? 0 : (uintptr_t)label->base, since};
}

/* The origin of a fault that has to be cured where it is. */
static struct origin origin_at(location_t location, const char *name) {
  return (struct origin){.place = location, .name = name};
}

void fault_stale(const struct access_info *access, timestamp_t written) {
  const char *other_side = access->on_device ? "host" : "device";
  struct report *report = report_begin(access->on_device ? FAULT_STALE_DEVICE : FAULT_STALE_HOST, access,
                                       origin_in_mapping(&access->label, written));
  if (!report)
    return;
  report_error(report, "%s of '%s', whose newer value is on the %s", report->verb, report->element.text, other_side);
  note_writer(report, location_in(written), other_side);
  report_mapping(report);
  fix_missing_update(report, written);
}

void fault_lost(const struct access_info *reader, const struct loss *loss) {
  struct access_info access = *reader;
  access.label = loss->label;
  if (loss->kind == UNDEFINED) {
    fault_unwritten_download(&access, reader, loss->directive);
    return;
  }
  struct origin origin = {loss->label.directive, loss->label.name, loss->directive, 0};
  bool by_device = loss->kind == DISCARDED;
  struct report *report = report_begin(by_device ? FAULT_STALE_HOST : FAULT_STALE_DEVICE, &access, origin);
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
    fix_overwritten(report, loss);
  else
    fix_missing_copyout(report, loss->directive);
}

void fault_unwritten(const struct access_info *access, timestamp_t host_write) {
  location_t host_writer = location_in(host_write);
  region_read_undefined = true;
  struct report *report =
      report_begin(FAULT_UNWRITTEN, access, origin_in_mapping(&access->label, host_writer ? host_write : 0));
  if (!report)
    return;
  report_error(report, "%s of '%s', which was never written on the device", report->verb, report->element.text);
  if (host_writer)
    note_writer(report, host_writer, "host");
  report_mapping(report);
  if (host_writer && !access->label.leak)
    fix_missing_update(report, host_write);
  else
    fix_unwritten_read(report);
}

void fault_unwritten_download(const struct access_info *element, const struct access_info *reader,
                              location_t directive) {
  struct access_info access = *element;
  access.location = directive;
  struct report *report = report_begin(FAULT_UNWRITTEN, &access, origin_in_mapping(&access.label, 0));
  if (!report)
    return;
  report_error(report,
               "this '%s' overwrites the host's '%s' with device memory that was never "
               "written",
               locations[directive].directive, report->element.text);
  if (reader)
    report_note(report, reader->location, "it is then read here");
  report_mapping(report);
  fix_unwritten_download(report, reader != NULL);
}

void fault_outside(const struct access_info *access, const char *section, size_t size) {
  const struct label *label = &access->label;
  /* The search for the clause is too slow to repeat. A wrong index has to be corrected in each place. */
  bool is_of_index = !was_claimed(FAULT_OUTSIDE, access->location) && !label->leak && !has_own_bounds(label);
  struct origin origin = is_of_index ? origin_at(access->location, label->name) : origin_in_mapping(label, 0);
  struct report *report = report_begin(FAULT_OUTSIDE, access, origin);
  if (!report)
    return;
  struct message bounds = {0};
  message_add_element(&bounds, label, section, access->size);
  message_add(&bounds, " to ");
  message_add_element(&bounds, label, section + size - 1, access->size);
  report_error(report, "%s of '%s', but only %s %s", report->verb, report->element.text, bounds.text,
               label->directive || label->leak ? "are mapped" : "exist");
  report_mapping(report);
  fix_outside(report);
}

void fault_unmapped_member(const struct access_info *access) {
  struct report *report = report_begin(FAULT_OUTSIDE, access, origin_in_mapping(&access->label, 0));
  if (!report)
    return;
  report_error(report, "%s of '%s', but only other parts of its struct are mapped", report->verb, report->element.text);
  report_mapping(report);
  fix_unmapped_member(report);
}

bool is_repeated_host_pointer(const struct access_info *access) {
  return was_claimed(FAULT_HOST_POINTER, access->location);
}

void fault_host_pointer(const struct access_info *access, const struct access_info *holder,
                        const struct label *present) {
  struct origin origin = origin_at(location_for_fix(access), access->label.name);
  if (holder->label.directive && !present)
    origin = (struct origin){holder->label.directive, holder->label.name, (uintptr_t)holder->element, 0};
  struct report *report = report_begin(FAULT_HOST_POINTER, access, origin);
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
    fix_not_attached(report);
  } else {
    fix_shallow_copy(report, &holder->label);
  }
}

/* Section 2.6.8 leaves this undefined. accgo copies around the pointer. */
void fault_attached_member(const struct access_info *access, const char *updated) {
  struct message element = {0}, stem = {0};
  message_add_element(&element, &access->label, access->element, access->size);
  message_add_stem(&stem, &access->label);
  if (!strchr(element.text + stem.length, '.'))
    return;
  struct report *report = report_begin(access->on_device ? FAULT_HOST_POINTER : FAULT_DEVICE_POINTER, access,
                                       origin_at(access->location, access->label.name));
  if (!report)
    return;
  report_error(report,
               "%s of a struct whose pointer '%s' is attached; other compilers overwrite it with "
               "a %s address",
               report->verb, element.text, access->on_device ? "host" : "device");
  report_mapping(report);
  fix_whole_update(report, updated);
}

void fault_absent(const struct access_info *access, const char *pointer) {
  location_t region = location_for_fix(access);
  struct report *report =
      report_begin(FAULT_HOST_POINTER, access, origin_at(region, pointer ? pointer : access->label.name));
  if (!report)
    return;
  pointer = pointer ? pointer : report->stem.text;
  report_error(report, "%s of '%s', which is not present on the device", report->verb, report->element.text);
  report_note(report, region, "no clause of this '%s', or around it, maps '%s'", locations[region].directive, pointer);
  fix_absent(report, pointer);
}

void fault_invalid(const struct access_info *access) {
  if (region_read_undefined)
    return;
  struct report *report = report_begin(FAULT_OUTSIDE, access, origin_at(location_for_fix(access), access->label.name));
  if (!report)
    return;
  report_error(report, "%s of '%s' through a pointer that is null or invalid on the device", report->verb,
               report->element.text);
  fix_invalid(report);
}

void fault_device_pointer(const struct access_info *access) {
  /* One directive serves all the accesses in a loop. */
  const struct location *location = &locations[access->location];
  struct origin origin = {.name = location->function,
                          .object = (uintptr_t)(location->loop_line ? location->loop_line : location->line)};
  struct report *report = report_begin(FAULT_DEVICE_POINTER, access, origin);
  if (!report)
    return;
  report_error(report, "%s of '%s' through a pointer to device memory", report->verb, report->element.text);
  report_mapping(report);
  fix_device_pointer(report);
}

/* Begins the report of a fault in a directive or a call, which has no element. The result points into access. */
static struct report *begin_at(enum fault_kind kind, struct access_info *access, location_t location) {
  static const struct check_type scalar = {.kind = CHECK_SCALAR};
  *access = (struct access_info){location, .label = {.name = locations[location].name, .type = &scalar}};
  return report_begin(kind, access, origin_at(location, NULL));
}

void fault_copy_pointer(location_t call, const struct copy_operand operands[2], int which) {
  const struct copy_operand *wrong = &operands[which];
  enum fault_kind kind = wrong->is_on_device ? FAULT_DEVICE_POINTER : FAULT_HOST_POINTER;
  struct access_info access;
  struct report *report = begin_at(wrong->released_at ? FAULT_USE_AFTER_FREE : kind, &access, call);
  if (!report)
    return;
  const char *routine = locations[call].directive;
  if (wrong->released_at) {
    report_error(report, "the %s of '%s' is device memory that has been released", operand_names[which], routine);
    report_note(report, wrong->released_at, "released here");
  } else {
    report_error(report, "the %s of '%s' is %s memory, but must be %s memory", operand_names[which], routine,
                 wrong->is_on_device ? "device" : "host", wrong->is_on_device ? "host" : "device");
  }
  fix_copy_pointer(report, operands, which);
}

void fault_copy_size(location_t call, int which, size_t room, size_t size) {
  struct access_info access;
  struct report *report = begin_at(FAULT_OUTSIDE, &access, call);
  if (!report)
    return;
  report_error(report, "'%s' copies %zu bytes, but its %s has only %zu", locations[call].directive, size,
               operand_names[which], room);
  fix_copy_size(report, room);
}

/* A variable that lacks a clause races at every level of a nest, so the outermost loop stands for them all. */
static struct origin origin_of_race(const struct access_info *access, const struct check_site *loop, bool is_gangs) {
  if (is_gangs)
    return (struct origin){.object = (uintptr_t)loop};
  const struct loop_level *level = timeline.levels + 1;
  while (level <= timeline.top && level->site->flags & CHECK_GANGS)
    level++;
  const struct check_site *outermost = level <= timeline.top ? level->site : loop;
  return origin_at(site_location((struct check_site *)outermost), access->label.name);
}

void fault_race(const struct access_info *access, timestamp_t timestamp, enum conflict conflict,
                const struct check_site *loop_site) {
  location_t other = location_in(timestamp), loop = site_location((struct check_site *)loop_site);
  bool is_gangs = loop_site->flags & CHECK_GANGS && !(loop_site->flags & CHECK_ONE_LOOP);
  bool other_writes = conflict != WITH_READ;
  struct report *report = report_begin(FAULT_RACE, access, origin_of_race(access, loop_site, is_gangs));
  claim_other_access(access, other);
  if (!report)
    return;
  report_error(report, "%s of '%s', which another %s %s", report->verb, report->element.text,
               is_gangs ? "gang" : "iteration", other_writes ? "writes" : "reads");
  report_note(report, other, "%s here", other_writes ? "written" : "read");
  report_note(report, loop,
              is_gangs ? "the gangs of this region never wait for each other"
                       : "the iterations of this loop may run at the same time");
  report_mapping(report);
  bool are_updates = locations[other].reducer && locations[other].reducer == locations[access->location].reducer;
  bool is_scalar = strcmp(report->stem.text, report->element.text) == 0;
  if (!is_gangs)
    fix_race(report, other, conflict, loop);
  else if (are_updates && timeline.top->site != loop_site && report_shares_name(report, access->location))
    fix_reduction(report, is_scalar ? report->stem.text : report->section,
                  site_location((struct check_site *)timeline.top->site));
  else
    fix_gang_race(report, loop);
}

void fault_implicit_reduction(location_t loop) {
  static const struct check_type scalar = {.kind = CHECK_SCALAR};
  const struct location *location = &locations[loop];
  struct access_info access = {loop, .label = {.name = location->name, .type = &scalar}};
  struct report *report = report_begin(FAULT_IMPLICIT_REDUCTION, &access, origin_at(loop, location->name));
  if (!report)
    return;
  report_error(report,
               "this loop updates '%s' but has no 'reduction' clause for it; accgo adds one, "
               "and other compilers may not",
               location->name);
  fix_reduction(report, location->name, loop);
}

void fault_unfinished(const struct access_info *access, const struct async_operation *operation, location_t other,
                      bool other_writes) {
  struct origin origin = {.object = (uintptr_t)operation->async, .since = operation->start};
  struct report *report = report_begin(FAULT_MISSING_WAIT, access, origin);
  if (!report)
    return;
  struct message queue = {0};
  if (operation->async == BARE_ASYNC)
    message_add(&queue, "the default queue");
  else
    message_add(&queue, "queue %lld", (long long)operation->async);
  report_error(report, "%s of '%s', which unfinished work on %s %s", report->verb, report->element.text, queue.text,
               other_writes ? "writes" : "reads");
  if (other && !locations[other].directive)
    report_note(report, other, "%s here", other_writes ? "written" : "read");
  report_note(report, operation->directive, "queued by this '%s'", locations[operation->directive].directive);
  report_mapping(report);
  fix_missing_wait(report, operation);
}

void fault_freed(const struct leak *leak, const char *host, bool is_variable) {
  struct access_info access = {leak->ended_at ? leak->ended_at : leak->label.directive, .label = leak->label,
                               .element = host};
  struct report *report = report_begin(FAULT_FREED, &access, origin_in_mapping(&leak->label, 0));
  if (!report)
    return;
  if (leak->ended_at)
    report_error(report, "'%s' %s while it is still mapped", report->stem.text,
                 is_variable ? "ends its life" : "is freed");
  else
    report_error(report, "'%s' is still mapped, but its memory has passed to another object", report->stem.text);
  report_mapping(report);
  fix_leak(report, leak);
}

void fault_unchecked_device(location_t location, const char *device) {
  struct access_info access;
  struct report *report = begin_at(FAULT_UNCHECKED_DEVICE, &access, location);
  if (!report)
    return;
  report_error(report, "this '%s' moves the program to the %s device, where nothing is checked",
               locations[location].directive, device);
  fix_unchecked_device(report);
}
