/* The fixes that end the reports. Each is an edit that can be made as it stands, but for placeholders such as <length>,
 * which only the user can fill. Advice that is no such edit goes in a note. TestFixes makes every one of these edits.
 */
#ifndef ACCGO_CHECK_FIXES_H
#define ACCGO_CHECK_FIXES_H

#include "report.h"

/* written is the timestamp of the write that the update has to follow. */
void fix_missing_update(struct report *report, timestamp_t written);
void fix_overwritten(struct report *report, const struct loss *loss);
void fix_missing_copyout(struct report *report, location_t directive);
void fix_unwritten_read(struct report *report);
void fix_unwritten_download(struct report *report, bool is_read);

/* Whether the bounds of some data were given where it was mapped, rather than by its type or its allocation. */
bool has_own_bounds(const struct label *label);
void fix_outside(struct report *report);
void fix_unmapped_member(struct report *report);

void fix_shallow_copy(struct report *report, const struct label *holder);
void fix_not_attached(struct report *report);
void fix_whole_update(struct report *report, const char *updated);
void fix_absent(struct report *report, const char *pointer);
void fix_invalid(struct report *report);
void fix_device_pointer(struct report *report);

/* "destination" and "source". */
extern const char *const operand_names[2];
void fix_copy_pointer(struct report *report, const struct copy_operand operands[2], int which);
void fix_copy_size(struct report *report, size_t room);

void fix_race(struct report *report, location_t other, enum conflict conflict, location_t loop);
void fix_gang_race(struct report *report, location_t region);
void fix_reduction(struct report *report, const char *variable, location_t loop);
void fix_missing_wait(struct report *report, const struct async_operation *operation);
void fix_leak(struct report *report, const struct leak *leak);
void fix_unchecked_device(struct report *report);

#endif
