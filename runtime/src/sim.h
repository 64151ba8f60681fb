/* The parts of the sim device. */
#ifndef ACCGO_SIM_H
#define ACCGO_SIM_H

#include "device.h"

void *sim_allocate(const struct action *action, size_t size, const void *like);
void *sim_allocate_managed(const struct action *action, size_t size);
bool sim_release(struct device *device, void *memory);

struct stream *sim_open_stream(const struct action *action);
void sim_submit(const struct action *action, const struct operation *operation);
bool sim_is_idle(const struct action *action);
void sim_finish(const struct action *action);

int64_t sim_most_threads(const struct action *action, const struct accgo_kernel *kernel);
int64_t sim_ample_blocks(const struct action *action, const struct accgo_kernel *kernel,
                         int64_t threads);
void sim_launch(const struct action *action, const struct accgo_kernel *kernel,
                const struct accgo_grid *grid, void **parameters);

/* Writes what is a NaN in every floating type, a large positive integer, and no valid address. */
void sim_poison(uint16_t *memory, size_t size);

void sim_catch_faults(void);
void *sim_forbid(const void *host);

#endif
