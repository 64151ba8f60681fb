/* Puts a report together, and keeps it from being made twice. */
#ifndef ACCGO_CHECK_REPORT_H
#define ACCGO_CHECK_REPORT_H

#include "faults.h"

enum fault_kind {
  FAULT_STALE_HOST = 1,
  FAULT_STALE_DEVICE,
  FAULT_UNWRITTEN,
  FAULT_OUTSIDE,
  FAULT_HOST_POINTER,
  FAULT_DEVICE_POINTER,
  FAULT_RACE,
  FAULT_IMPLICIT_REDUCTION,
  FAULT_MISSING_WAIT,
  FAULT_FREED,
};

struct report {
  enum fault_kind kind;
  const struct access_info *access;
  struct message text;
  /* For the wording: "a[3]", "a", "a[0:n]", and "device read". */
  struct message element, stem;
  const char *section, *verb;
};

/* Returns whether this is the first of its kind for the line and the variable. */
bool report_claim(enum fault_kind kind, location_t location, const struct label *label);

/* Null if the report is a repeat. Then the caller adds lines with the rest, in this order. */
struct report *report_begin(enum fault_kind kind, const struct access_info *access);
PRINTF_LIKE(2) void report_error(struct report *report, const char *format, ...);
PRINTF_LIKE(3) void report_note(struct report *report, location_t location, const char *format, ...);
void report_mapping(struct report *report);
PRINTF_LIKE(2) void report_fix(struct report *report, const char *format, ...);

/* "line 12", or "solve.c:12" if that is not the file of the report. It lasts for a few calls. */
const char *report_line(const struct report *report, location_t location);

/* Where a fix would put a new directive: at the access itself, or at its region if it is on the device. */
location_t location_for_fix(const struct access_info *access);

/* As report_line, for what a new directive is to precede: the location's line, or a loop around it. */
const char *report_statement(const struct report *report, location_t location);

/* The same for a directive that names the report's section, and has to follow a write. Where the access has another
 * name for the data, that is a call in the function that mapped it. */
const char *report_statement_in_scope(const struct report *report, timestamp_t written);

/* For the child of a fork, which is not to fail for its parent's reports. */
void reports_forget(void);

#endif
