/* The parts of the sim device. */
#ifndef ACCGO_SIM_H
#define ACCGO_SIM_H

#include "../core/device.h"

enum { SIM_DEVICE_COUNT = 2 };

extern const struct driver sim_driver;

/* The fields that sim_driver has in common with the checker's version of it, which replaces the rest. */
#define SIM_DRIVER_COMMON_FIELDS                                                                                       \
  .kind = ACCGO_SIM, .type = acc_device_sim, .name = "sim", .vendor = "accgo", .max_devices = SIM_DEVICE_COUNT,        \
  .describe = sim_describe, .total_memory = sim_total_memory, .used_memory = sim_used_memory, .open = sim_open,        \
  .owns = sim_owns, .trap_pointer = sim_trap_pointer, .allow_reading = sim_allow_reading,                              \
  .max_threads = sim_max_threads, .saturating_blocks = sim_saturating_blocks, .launch = sim_launch,                    \
  .multiprocessors = sim_multiprocessors, .block_counter = sim_block_counter

/* Each of these is the function of struct driver that it is named after. */
const char *sim_describe(struct device *device);
void sim_open(const struct action *action);

size_t sim_total_memory(struct device *device);
size_t sim_used_memory(struct device *device);
bool sim_owns(struct device *device, const void *address);
void *sim_allocate(const struct action *action, size_t size, const void *align_like);
void *sim_allocate_managed(const struct action *action, size_t size);
bool sim_release(struct device *device, void *memory);

struct stream *sim_open_stream(const struct action *action);
void sim_submit(const struct action *action, const struct operation *operation);
bool sim_is_idle(const struct action *action);
void sim_finish(const struct action *action);

int64_t sim_max_threads(const struct action *action, const struct accgo_kernel *kernel);
int64_t sim_multiprocessors(struct device *device);
void *sim_block_counter(const struct action *action);
int64_t sim_saturating_blocks(const struct action *action, const struct accgo_kernel *kernel, int64_t threads);
void sim_launch(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                void **parameters);

/* Writes what is a NaN in every floating type, a large positive integer, and no valid address. */
void sim_poison(uint16_t *memory, size_t size);

/* Some bytes, from start up to end. */
struct sim_range {
  uintptr_t start, end;
};

/* The allocation that starts last at or before an address, or an empty range. */
struct sim_range sim_allocation_before(const struct device *device, const void *address);

/* Advances whenever kernels lose the use of any memory. */
extern _Atomic uint64_t sim_releases;

void sim_allow_reading(const void *host, size_t size);

/* Whether an address is in the stack, the shared memory or the block counter of the running simulated thread. It is
 * true of any address outside a kernel. */
bool sim_is_thread_memory(const void *address);

/* Stops the program for a region's use of a pointer from sim_trap_pointer, if the address is from one. */
void sim_fail_if_absent(const struct accgo_site *site, const void *address);

/* Gives the calling thread a stack for the handler of faults, which may be those of its own stack. */
void sim_prepare_for_faults(void);

/* Installs the handler that reports a region's use of a pointer from sim_trap_pointer. */
void sim_catch_faults(void);
void *sim_trap_pointer(const void *host);

#endif
