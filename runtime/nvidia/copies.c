#include "copies.h"
#include "../core/needs.h"
#include "host_work.h"

#include <stdlib.h>
#include <string.h>

/* Without 'async', a piece this large goes to the driver as it is. Passing through a buffer would cost more than the
 * wait that it saves. */
enum { UNBUFFERED_BYTES = 1 << 20 };

/* A box and its buffer, for the host to pack or unpack later. */
struct packing {
  struct box box;
  char *buffer;
  struct copy_piece pieces[];
};

static struct packing *new_packing(const struct box *box, char *buffer) {
  struct packing *packing = allocate_record(sizeof *packing + box->count * sizeof *box->pieces);
  packing->box = *box;
  packing->box.pieces = memcpy(packing->pieces, box->pieces, box->count * sizeof *box->pieces);
  packing->buffer = buffer;
  return packing;
}

static void pack_and_free(void *argument) {
  struct packing *packing = argument;
  box_pack(&packing->box, packing->buffer);
  free(packing);
}

static void unpack_and_free(void *argument) {
  struct packing *packing = argument;
  box_unpack(&packing->box, packing->buffer);
  free(packing);
}

static void download_through(const struct action *action, const struct box *box, char *buffer) {
  box_download(action, box, buffer);
  host_work_add(action, unpack_and_free, new_packing(box, buffer), box_host_range(box));
}

static void copy_synchronously(const struct action *action, enum operation_kind kind, const struct box *box) {
  char *host = box->count == 1 ? box->pieces->host : NULL;
  if (kind == OPERATION_DOWNLOAD) {
    if (host && box->width >= UNBUFFERED_BYTES)
      box_download(action, box, host);
    else
      download_through(action, box, default_stream_buffer(action, box_bytes(box)));
    return;
  }
  /* As in 'update self(a) device(a)'. */
  if (host_work_may_write(box_host_range(box)))
    default_stream_drain(action);
  if (!host) {
    host = default_stream_buffer(action, box_bytes(box));
    box_pack(box, host);
  }
  box_upload(action, box, host);
}

/* Room for an upload that is packed now, and that stays until the queue has copied it. Returns null if too much is
 * pinned. */
static char *upload_buffer(const struct action *action, struct gpu_queue *queue, size_t size) {
  char *bytes = pinned_cut(queue->uploads, size);
  if (bytes)
    return bytes;
  if (queue->uploads)
    gpu_queue_call(action, pinned_release, queue->uploads);
  queue->uploads = pinned_try_take(action);
  return pinned_cut(queue->uploads, size);
}

static char *relay_buffer(const struct action *action, struct gpu_queue *queue) {
  if (!queue->relay)
    queue->relay = pinned_take(action);
  return queue->relay->bytes;
}

/* Whether the host's data may not be final until the queue comes to its upload. */
static bool awaits_queued_writes(const struct action *action, const struct box *box) {
  struct host_range range = box_host_range(box);
  if (action->takes_snapshots || !range.start)
    return false;
  return host_work_may_write(range) || device_shares(action->device, (const void *)range.start);
}

static void upload_in_queue(const struct action *action, struct gpu_queue *queue, const struct box *box) {
  char *buffer = awaits_queued_writes(action, box) ? NULL : upload_buffer(action, queue, box_bytes(box));
  if (buffer) {
    box_pack(box, buffer);
    box_upload(action, box, buffer);
    return;
  }
  buffer = relay_buffer(action, queue);
  host_work_add(action, pack_and_free, new_packing(box, buffer), (struct host_range){0});
  box_upload(action, box, buffer);
  if (action->takes_snapshots)
    CUDA_CALL(action, cuStreamSynchronize, nvidia_stream(action));
}

static void copy_through_buffer(const struct action *action, enum operation_kind kind, const struct box *box) {
  struct gpu_queue *queue = gpu_queue_of(action->stream);
  pthread_mutex_lock(&queue->buffers_lock);
  if (kind == OPERATION_UPLOAD)
    upload_in_queue(action, queue, box);
  else
    download_through(action, box, relay_buffer(action, queue));
  pthread_mutex_unlock(&queue->buffers_lock);
}

/* Memory that the program has pinned itself needs no buffer, nor does managed memory. A driver that can reach all of
 * the host's memory may know pageable memory too, and might read that too early. */
static bool can_copy_in_place(const struct action *action, enum operation_kind kind, const struct box *box) {
  if (action->takes_snapshots || (kind == OPERATION_UPLOAD && host_work_may_write(box_host_range(box))))
    return false;
  unsigned type = 0;
  CUdeviceptr host = cuda_address(box->pieces->host);
  return cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, host) == CUDA_SUCCESS;
}

static void copy_in_parts(const struct action *action, enum operation_kind kind, const struct copy_piece *whole) {
  for (size_t at = 0; at < whole->size; at += PINNED_BUFFER_BYTES) {
    size_t size = MINIMUM(whole->size - at, (size_t)PINNED_BUFFER_BYTES);
    struct copy_piece part = {.device = whole->device + at, .size = size, .host = whole->host + at};
    struct box box = box_of_one(&part);
    copy_through_buffer(action, kind, &box);
  }
}

static void copy_asynchronously(const struct action *action, enum operation_kind kind, const struct box *box) {
  char *host = box->count == 1 ? box->pieces->host : NULL;
  if (!host) {
    copy_through_buffer(action, kind, box);
  } else if (!can_copy_in_place(action, kind, box)) {
    copy_in_parts(action, kind, box->pieces);
  } else if (kind == OPERATION_UPLOAD) {
    box_upload(action, box, host);
  } else {
    box_download(action, box, host);
    host_work_note_download(action, box_host_range(box));
  }
}

void gpu_copy_pieces(const struct action *action, enum operation_kind kind, struct copy_piece *pieces, size_t count) {
  bool are_sorted = pieces_sort(pieces, count);
  size_t most_bytes = kind == OPERATION_ZERO ? SIZE_MAX : PINNED_BUFFER_BYTES;
  for (size_t done = 0; done < count;) {
    struct box box = box_find(pieces + done, count - done, are_sorted, most_bytes);
    if (kind == OPERATION_ZERO)
      box_zero(action, &box);
    else if (action->stream)
      copy_asynchronously(action, kind, &box);
    else
      copy_synchronously(action, kind, &box);
    done += box.count;
  }
}
