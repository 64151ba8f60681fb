/* Pinned host memory, which a GPU copies to and from while the host goes on. Pinning is slow, so it is done a buffer at
 * a time, and the buffers are kept for all GPUs to use again. */
#ifndef ACCGO_PINNED_H
#define ACCGO_PINNED_H

#include "../core/device.h"

enum { PINNED_BUFFER_BYTES = 4 << 20 };

struct pinned_buffer {
  struct pinned_buffer *next; /* among the spare ones */
  char *bytes;
  size_t used;
};

/* Returns null if ACCGO_GPU_PINNED allows no more buffers. */
struct pinned_buffer *pinned_try_take(const struct action *action);

/* For the one buffer without which a queue or thread could not go on. */
struct pinned_buffer *pinned_take(const struct action *action);

/* The next bytes of a buffer, or null if it has too few or is null itself. */
char *pinned_cut(struct pinned_buffer *buffer, size_t size);

void pinned_release(void *buffer);

/* Gives the spare buffers back to the driver. */
void pinned_free_spares(const struct action *action);

#endif
