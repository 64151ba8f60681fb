/* The table of ACCGO_TIME. */
#include "../core/error.h"
#include "profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MIN_SHOWN_OVERHEAD = 1000000 };

/* In order of device, file and line. */
static struct directive_row *directive_rows;

/* A library may be unloaded before the table is printed. */
static char *copy_text(const char *text) {
  return text ? memcpy(allocate_record(strlen(text) + 1), text, strlen(text)) : NULL;
}

static int compare_row(const struct directive_row *row, const struct interval *interval) {
  const struct accgo_site *a = &row->site, *b = &interval->site;
  if (row->device != interval->device)
    return row->device < interval->device ? -1 : 1;
  /* Library routines, which have no file, come last. */
  if (!a->file && !b->file)
    return strcmp(a->name, b->name);
  if (!a->file || !b->file)
    return a->file ? -1 : 1;
  int order = strcmp(a->file, b->file);
  if (order == 0 && a->line != b->line)
    return a->line < b->line ? -1 : 1;
  return order ? order : strcmp(a->name, b->name);
}

static struct directive_row *find_row(const struct interval *interval) {
  static struct directive_row *recent[256];
  struct directive_row **guess = &recent[(size_t)interval->site.line % COUNT_OF(recent)];
  if (*guess && compare_row(*guess, interval) == 0)
    return *guess;
  struct directive_row **link = &directive_rows;
  while (*link && compare_row(*link, interval) < 0)
    link = &(*link)->next;
  if (!*link || compare_row(*link, interval) != 0) {
    struct directive_row *row = allocate_record(sizeof *row);
    *row = (struct directive_row){.next = *link, .device = interval->device, .site = interval->site};
    row->site.file = copy_text(row->site.file);
    row->site.function = copy_text(row->site.function);
    row->site.name = copy_text(row->site.name);
    *link = row;
  }
  *guess = *link;
  return *link;
}

static struct variable_row *find_variable(struct directive_row *row, const char *name) {
  struct variable_row **link = &row->variables;
  while (*link && strcmp((*link)->name, name) != 0)
    link = &(*link)->next;
  if (!*link) {
    *link = allocate_record(sizeof **link);
    (*link)->name = copy_text(name);
  }
  return *link;
}

static void note_shape(struct directive_row *row, struct launch_shape shape) {
  if (row->launches.calls == 0 || shape.gangs < row->least.gangs)
    row->least = shape;
  if (shape.gangs > row->most.gangs)
    row->most = shape;
}

void table_add(const struct interval *interval) {
  struct directive_row *row = find_row(interval);
  row->tally.calls += interval->is_first_of_call;
  struct tally *part = &row->waits;
  int64_t nanoseconds = interval->end - interval->start;
  if (interval->activity == CONSTRUCT) {
    part = &row->overhead;
    nanoseconds -= interval->covered;
  } else if (interval->activity == LAUNCH) {
    note_shape(row, interval->shape);
    part = &row->launches;
  } else if (interval->activity != WAIT) {
    struct variable_row *variable = find_variable(row, interval->variable ? interval->variable : "(its data)");
    enum direction way = interval->activity == DOWNLOAD ? FROM_DEVICE : TO_DEVICE;
    part = &variable->tally;
    part->bytes[way] += interval->bytes;
    row->tally.bytes[way] += interval->bytes;
    variable->copies[way]++;
    advice_note(variable, interval);
  }
  part->calls++;
  part->nanoseconds += nanoseconds;
  row->tally.nanoseconds += nanoseconds;
}

/* Formats an amount as in "12.3 MB". It avoids %f, whose decimal point depends on the program's locale. */
static struct figure format_scaled(uint64_t amount, const char *const units[], int count) {
  struct figure figure;
  int unit = 0;
  uint64_t scale = 1;
  while (unit + 1 < count && amount / scale >= 1000) {
    scale *= 1000;
    unit++;
  }
  uint64_t tenths = unit == 0 ? amount * 10 : (amount + scale / 20) / (scale / 10);
  if (unit == 0)
    snprintf(figure.text, sizeof figure.text, "%" PRIu64 " %s", amount, units[0]);
  else
    snprintf(figure.text, sizeof figure.text, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10, units[unit]);
  return figure;
}

struct figure format_bytes(uint64_t bytes) {
  return format_scaled(bytes, (const char *[]){"B", "kB", "MB", "GB", "TB"}, 5);
}

static struct figure format_time(int64_t nanoseconds) {
  return format_scaled((uint64_t)MAXIMUM(nanoseconds, 0), (const char *[]){"ns", "us", "ms", "s"}, 4);
}

struct figure format_shape(struct launch_shape shape) {
  struct figure figure;
  if (shape.threads > 0)
    snprintf(figure.text, sizeof figure.text, "%" PRId64 " x %" PRId64 " threads", shape.gangs, shape.threads);
  else
    snprintf(figure.text, sizeof figure.text, "%" PRId64 " gang%s", shape.gangs, shape.gangs == 1 ? "" : "s");
  return figure;
}

static void print_tally(const struct tally *tally, const char *indent, const char *label) {
  fprintf(stderr, "%9" PRId64 " %10s %11s %11s  %s%s\n", tally->calls,
          tally->nanoseconds ? format_time(tally->nanoseconds).text : "-",
          tally->bytes[TO_DEVICE] ? format_bytes(tally->bytes[TO_DEVICE]).text : "-",
          tally->bytes[FROM_DEVICE] ? format_bytes(tally->bytes[FROM_DEVICE]).text : "-", indent, label);
}

static void print_row(const struct directive_row *row) {
  struct message label = {0};
  message_add_site(&label, &row->site);
  if (row->site.file)
    message_add(&label, ": %s%s%s", row->site.name, row->site.function[0] ? " in " : "", row->site.function);
  print_tally(&row->tally, "", label.text);
  if (row->launches.calls > 0) {
    label.length = 0;
    message_add(&label, "launch of %s", format_shape(row->least).text);
    if (row->most.gangs != row->least.gangs)
      message_add(&label, " to %s", format_shape(row->most).text);
    print_tally(&row->launches, "  ", label.text);
  }
  for (const struct variable_row *variable = row->variables; variable; variable = variable->next)
    print_tally(&variable->tally, "  ", variable->name);
  if (row->waits.calls > 0 && row->waits.nanoseconds != row->tally.nanoseconds)
    print_tally(&row->waits, "  ", "wait");
  int64_t overhead = row->overhead.nanoseconds, total = row->tally.nanoseconds;
  bool is_significant = overhead > total / 10 && overhead > MIN_SHOWN_OVERHEAD;
  if (has_separate_memory(row->device) && is_significant && overhead != total)
    print_tally(&row->overhead, "  ", "allocation and upkeep");
}

void table_print(int64_t elapsed) {
  if (!directive_rows)
    return;
  fflush(stdout);
  flockfile(stderr);
  const struct device *device = NULL;
  for (const struct directive_row *row = directive_rows; row; row = row->next) {
    if (!device || row->device != device) {
      device = row->device;
      fprintf(stderr, "accgo: profile of %s device %d, over %s\n", device->driver->name, device->number,
              format_time(elapsed).text);
      fprintf(stderr, "%9s %10s %11s %11s\n", "calls", "time", "to device", "from device");
    }
    print_row(row);
  }
  advice_print(directive_rows);
  funlockfile(stderr);
}
