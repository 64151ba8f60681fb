#include "pinned.h"
#include "../core/environment.h"
#include "nvidia.h"

#include <stdlib.h>

enum { DEFAULT_PINNED_BYTES = 256 << 20, PINNED_ALIGNMENT = 64 };

static pthread_mutex_t pinned_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pinned_buffer *spare_buffers;
static atomic_size_t pinned_bytes;

static struct pinned_buffer *take_spare_buffer(void) {
  pthread_mutex_lock(&pinned_lock);
  struct pinned_buffer *buffer = spare_buffers;
  if (buffer)
    spare_buffers = buffer->next;
  pthread_mutex_unlock(&pinned_lock);
  return buffer;
}

static struct pinned_buffer *pin_buffer(const struct action *action) {
  void *bytes = NULL;
  pinned_bytes += PINNED_BUFFER_BYTES;
  CUDA_CALL(action, cuMemHostAlloc, &bytes, PINNED_BUFFER_BYTES, CU_MEMHOSTALLOC_PORTABLE);
  struct pinned_buffer *buffer = allocate_record(sizeof *buffer);
  buffer->bytes = bytes;
  return buffer;
}

struct pinned_buffer *pinned_try_take(const struct action *action) {
  struct pinned_buffer *buffer = take_spare_buffer();
  if (!buffer && pinned_bytes + PINNED_BUFFER_BYTES <= environment_size("ACCGO_GPU_PINNED", DEFAULT_PINNED_BYTES))
    buffer = pin_buffer(action);
  return buffer;
}

struct pinned_buffer *pinned_take(const struct action *action) {
  struct pinned_buffer *buffer = take_spare_buffer();
  return buffer ? buffer : pin_buffer(action);
}

char *pinned_cut(struct pinned_buffer *buffer, size_t size) {
  if (!buffer || size > PINNED_BUFFER_BYTES - buffer->used)
    return NULL;
  char *bytes = buffer->bytes + buffer->used;
  buffer->used += (size + PINNED_ALIGNMENT - 1) / PINNED_ALIGNMENT * PINNED_ALIGNMENT;
  return bytes;
}

void pinned_release(void *buffer) {
  struct pinned_buffer *spare = buffer;
  spare->used = 0;
  pthread_mutex_lock(&pinned_lock);
  spare->next = spare_buffers;
  spare_buffers = spare;
  pthread_mutex_unlock(&pinned_lock);
}

void pinned_free_spares(const struct action *action) {
  for (struct pinned_buffer *buffer = take_spare_buffer(); buffer; buffer = take_spare_buffer()) {
    CUDA_CLEAN_UP(action, cuMemFreeHost, buffer->bytes);
    pinned_bytes -= PINNED_BUFFER_BYTES;
    free(buffer);
  }
}
