/* Puts a report together. */
#ifndef ACCGO_CHECK_REPORT_H
#define ACCGO_CHECK_REPORT_H

#include "causes.h"

struct report {
  enum fault_kind kind;
  const struct access_info *access;
  struct message text;
  /* For the wording: "a[3]", "a", "a[0:n]", and "device read". */
  struct message element, stem;
  const char *section, *verb;
  bool has_choice;
};

/* Null unless the fault has a new cause. Then the caller adds lines with the rest, in this order. report_choice gives
 * any alternatives before the last, and report_fix prints the whole. */
struct report *report_begin(enum fault_kind kind, const struct access_info *access, struct origin origin);
PRINTF_LIKE(2) void report_error(struct report *report, const char *format, ...);
PRINTF_LIKE(3) void report_note(struct report *report, location_t location, const char *format, ...);
void report_mapping(struct report *report);
PRINTF_LIKE(2) void report_choice(struct report *report, const char *format, ...);
PRINTF_LIKE(2) void report_fix(struct report *report, const char *format, ...);

/* How a clause would name the data. It has placeholders if no clause has done so. */
const char *section_of(const struct label *label);

/* "line 12", or "solve.c:12" if that is not the file of the report. */
const char *report_line(const struct report *report, location_t location);
/* The same for a label's clause, in a directive that may go on for several lines. */
const char *report_clause_line(const struct report *report, const struct label *label);

/* Where a fix would put a new directive: at the access itself, or at the construct that it is in. */
location_t location_for_fix(const struct access_info *access);

/* As report_line, for what a new directive is to precede: the location's line, or a loop around it. */
const char *report_statement(const struct report *report, location_t location);
/* The same for a transfer, which a data construct makes at one of its ends. */
const char *report_transfer(const struct report *report, location_t location, bool is_upload);

/* Whether the access at a location begins with the same variable as the clause does. */
bool report_shares_name(const struct report *report, location_t location);

/* What a new directive is to name, and to precede. */
struct insertion {
  const char *section, *statement;
};

/* Places a directive that names the report's data, and has to follow a write. Where the access has another name for the
 * data, a call in the function that mapped it is preferred. */
struct insertion report_insertion(const struct report *report, timestamp_t written);

#endif
