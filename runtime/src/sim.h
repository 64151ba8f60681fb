/* The parts of the sim device that are not about its memory. */
#ifndef ACCGO_SIM_H
#define ACCGO_SIM_H

#include "driver.h"

struct stream *sim_open_stream(const struct accgo_site *site);
void sim_submit(struct stream *stream, const struct operation *operation);
bool sim_is_idle(struct stream *stream);
void sim_finish(struct stream *stream);

void sim_catch_faults(void);
void *sim_forbid(const void *host);

#endif
