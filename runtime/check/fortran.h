/* How reports are worded for Fortran. */
#ifndef ACCGO_CHECK_FORTRAN_H
#define ACCGO_CHECK_FORTRAN_H

#include "locations.h"

bool is_in_fortran(location_t location);

/* Adds the subscripts of the element at an offset from an array's first, and leaves the offset within that element.
 * Returns false if the array's bounds are not known. */
bool add_fortran_subscripts(struct message *message, const char *name, const struct label *label, int64_t *offset);

/* Rewrites the directives of a report on a variable. */
void spell_for_fortran(struct message *message, const char *variable);

#endif
