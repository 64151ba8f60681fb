/* The advice that ends the table: which copies moved data that the other side already had. */
#include "../core/error.h"
#include "profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The last copy between some host memory and a device. */
struct last_copy {
  struct node node;
  const struct device *device;
  size_t bytes;
  uint64_t digest;
  bool was_upload;
};

static struct tree last_copies;

void advice_note(struct variable_row *row, const struct interval *interval) {
  if (interval->bytes < MIN_ADVISED_BYTES)
    return;
  struct last_copy *last = (struct last_copy *)tree_find(&last_copies, interval->host);
  if (!last) {
    last = allocate_record(sizeof *last);
    tree_insert(&last_copies, &last->node, interval->host);
  }
  bool is_upload = interval->activity == UPLOAD;
  bool is_same_range = last->bytes == interval->bytes && last->device == interval->device;
  if (is_same_range && interval->digest && last->digest == interval->digest) {
    row->wasted_bytes += interval->bytes;
    if (!is_upload) {
      row->unchanged++;
      return;
    }
    if (last->was_upload)
      row->repeated++;
    else
      row->returned++;
  }
  last->device = interval->device;
  last->bytes = interval->bytes;
  last->digest = interval->digest;
  last->was_upload = is_upload;
}

/* Names the host loop to move a copy out of: the outermost if the data never changes, and otherwise the innermost,
 * since data that changes now and then is most likely changed by an outer loop. */
static void add_loop(struct message *message, const struct directive_row *row, bool is_always) {
  int64_t line = is_always ? row->site.outer_loop_line : row->site.inner_loop_line;
  if (line > 0)
    message_add(message, "the loop at %s:%" PRId64, row->site.file, line);
  else
    message_add(message, "the loop that calls '%s'", row->site.file ? row->site.function : row->site.name);
}

/* Whether any directive has brought back new values of a variable, in whatever section. */
static bool device_changes(const struct directive_row *rows, const char *name) {
  size_t length = strcspn(name, "[");
  for (const struct directive_row *row = rows; row; row = row->next)
    for (const struct variable_row *other = row->variables; other; other = other->next)
      if (other->copies[FROM_DEVICE] > other->unchanged && strcspn(other->name, "[") == length &&
          strncmp(other->name, name, length) == 0)
        return true;
  return false;
}

static void advise_on_uploads(struct message *message, const struct directive_row *rows,
                              const struct directive_row *row, const struct variable_row *variable) {
  int64_t wasted = variable->repeated + variable->returned;
  bool goes_both_ways = variable->returned > variable->repeated;
  message_add(message, "'%s' was copied in %" PRId64 " times, %" PRId64 " of them %s (%s wasted)\n", variable->name,
              variable->copies[TO_DEVICE], wasted, goes_both_ways ? "just as it had been copied out" : "unchanged",
              format_bytes(variable->wasted_bytes).text);
  const char *name = row->site.name;
  bool is_structured = row->launches.calls > 0 || strcmp(name, "data") == 0;
  if (is_structured)
    message_add(message, "  fix: put '#pragma acc data %s(%s)' around ",
                goes_both_ways || device_changes(rows, variable->name) ? "copy" : "copyin", variable->name);
  else
    message_add(message, "  fix: move this '%s' out of ", name);
  /* Whether only the first call's uploads were needed. A call makes one for each row of a table of pointers. */
  int64_t needed = variable->copies[TO_DEVICE] - wasted;
  add_loop(message, row, needed * row->tally.calls <= variable->copies[TO_DEVICE]);
}

static void advise_on_downloads(struct message *message, const struct directive_row *row,
                                const struct variable_row *variable) {
  message_add(message, "'%s' was copied out %" PRId64 " times, %" PRId64 " of them unchanged (%s wasted)\n",
              variable->name, variable->copies[FROM_DEVICE], variable->unchanged,
              format_bytes(variable->wasted_bytes).text);
  if (variable->copies[TO_DEVICE] > 0 && variable->unchanged == variable->copies[FROM_DEVICE]) {
    message_add(message, "  fix: if the device only reads it, write 'copyin(%s)'", variable->name);
  } else {
    message_add(message, "  fix: copy it out once, after ");
    add_loop(message, row, true);
  }
}

static bool advise_on_variable(const struct directive_row *rows, const struct directive_row *row,
                               const struct variable_row *variable) {
  struct message message = {0};
  message_add_site(&message, &row->site);
  message_add(&message, ": advice: ");
  if (row->tally.calls < 2)
    return false;
  if (variable->repeated + variable->returned > 1)
    advise_on_uploads(&message, rows, row, variable);
  else if (variable->unchanged > 1)
    advise_on_downloads(&message, row, variable);
  else
    return false;
  fprintf(stderr, "accgo: %s\n", message.text);
  return true;
}

void advice_print(const struct directive_row *rows) {
  bool has_advice = false, has_own_memory = false;
  for (const struct directive_row *row = rows; row; row = row->next) {
    has_own_memory |= has_separate_memory(row->device);
    for (const struct variable_row *variable = row->variables; variable; variable = variable->next)
      has_advice |= advise_on_variable(rows, row, variable);
  }
  if (!has_own_memory)
    fputs("accgo: advice: this device shares the host's memory; to see what a GPU would copy, "
          "build with -acc=sim\n",
          stderr);
  else if (has_advice)
    fputs("accgo: use the names that the data has at the loop; -fsanitize=acc then shows any "
          "'update' that the program needs\n",
          stderr);
  else
    fputs("accgo: advice: none, since no directive kept copying data that had not changed\n", stderr);
}
