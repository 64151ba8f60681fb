/* Corrects the spans that the compiler added to a compute construct, by what is known only at its launch. */
#ifndef ACCGO_IMPLICIT_H
#define ACCGO_IMPLICIT_H

#include "../core/device.h"
#include "../core/plan.h"

/* Empties the span of each struct that does not exist. Then each span that is to be copied only one way, since
 * its own name only reads it or only writes it, is made to go both ways if another pointer of the region leads to it.
 */
void correct_implicit_spans(const struct action *action, struct plan *plan, const struct accgo_directive *directive,
                            const struct accgo_launch *launch);

#endif
