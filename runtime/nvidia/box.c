#include "box.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PITCH = INT32_MAX };

static int compare_positions(const void *left, const void *right) {
  const struct copy_piece *a = left, *b = right;
  return (a->position > b->position) - (a->position < b->position);
}

static int compare_device_addresses(const void *left, const void *right) {
  const struct copy_piece *a = left, *b = right;
  return (a->device > b->device) - (a->device < b->device);
}

static bool pieces_ascend(const struct copy_piece *pieces, size_t count) {
  for (size_t i = 1; i < count; i++)
    if (pieces[i].device < pieces[i - 1].device + pieces[i - 1].size)
      return false;
  return true;
}

void pieces_sort(struct copy_piece *pieces, size_t count) {
  if (pieces_ascend(pieces, count))
    return;
  qsort(pieces, count, sizeof *pieces, compare_device_addresses);
  if (!pieces_ascend(pieces, count))
    qsort(pieces, count, sizeof *pieces, compare_positions);
}

/* The pieces that are not in the box yet. */
struct piece_cursor {
  const struct copy_piece *next, *end;
  CUdeviceptr limit; /* one copy cannot leave an allocation */
  size_t room;
};

/* Advances over the pieces that exactly cover a row, if there are such. */
static bool take_row(struct piece_cursor *cursor, CUdeviceptr start, size_t width) {
  if (width > cursor->room || start + width > cursor->limit)
    return false;
  const struct copy_piece *piece = cursor->next;
  size_t covered = 0;
  for (; covered < width && piece != cursor->end && piece->device == start + covered; piece++)
    covered += piece->size;
  if (covered != width)
    return false;
  cursor->next = piece;
  cursor->room -= width;
  return true;
}

static bool take_plane(struct piece_cursor *cursor, CUdeviceptr start, const struct box *box) {
  struct piece_cursor trial = *cursor;
  for (size_t row = 0; row < box->height; row++)
    if (!take_row(&trial, start + row * box->row_pitch, box->width))
      return false;
  *cursor = trial;
  return true;
}

/* How far the next piece is above an address, or 0. */
static size_t distance_to_next(const struct piece_cursor *cursor, CUdeviceptr start) {
  return cursor->next != cursor->end && cursor->next->device > start ? cursor->next->device - start : 0;
}

/* Extends a box of one row, whose row_pitch is set. */
static void take_rows_and_planes(struct piece_cursor *cursor, struct box *box) {
  CUdeviceptr start = box->pieces->device;
  while (take_row(cursor, start + box->height * box->row_pitch, box->width))
    box->height++;
  box->plane_pitch = box->height * box->row_pitch;

  /* The driver measures the distance between planes in rows. */
  size_t plane_pitch = distance_to_next(cursor, start);
  bool can_have_planes = box->height > 1 && plane_pitch >= box->plane_pitch && plane_pitch % box->row_pitch == 0;
  while (can_have_planes && take_plane(cursor, start + box->depth * plane_pitch, box)) {
    box->plane_pitch = plane_pitch;
    box->depth++;
  }
}

static CUdeviceptr end_of_allocation(CUdeviceptr address) {
  CUdeviceptr start = 0;
  size_t size = 0;
  return cuda.cuMemGetAddressRange(&start, &size, address) == CUDA_SUCCESS ? start + size : address;
}

struct box box_find(const struct copy_piece *pieces, size_t count, size_t most_bytes) {
  struct box box = box_of_one(pieces);
  if (count == 1 || pieces->size >= most_bytes)
    return box;
  CUdeviceptr start = pieces->device;
  struct piece_cursor cursor = {pieces + 1, pieces + count, end_of_allocation(start), most_bytes - pieces->size};
  while (cursor.next != cursor.end && take_row(&cursor, start + box.width, cursor.next->size))
    box.width += cursor.next[-1].size;

  size_t row_pitch = distance_to_next(&cursor, start);
  if (row_pitch > 0 && row_pitch >= box.width && row_pitch <= MAX_PITCH) {
    box.row_pitch = row_pitch;
    take_rows_and_planes(&cursor, &box);
  }
  box.count = (size_t)(cursor.next - pieces);
  return box;
}

struct host_range box_host_range(const struct box *box) {
  struct host_range range = {0};
  for (const struct copy_piece *piece = box->pieces; piece != box->pieces + box->count; piece++)
    if (piece->host)
      host_range_add(&range, piece->host, piece->size);
  return range;
}

void box_pack(const struct box *box, char *buffer) {
  for (const struct copy_piece *piece = box->pieces; piece != box->pieces + box->count; piece++) {
    memcpy(buffer, piece->host ? piece->host : (const char *)&piece->value, piece->size);
    buffer += piece->size;
  }
}

void box_unpack(const struct box *box, const char *buffer) {
  for (const struct copy_piece *piece = box->pieces; piece != box->pieces + box->count; piece++) {
    memcpy(piece->host, buffer, piece->size);
    buffer += piece->size;
  }
}

static struct cuda_copy_side host_side(const struct box *box, char *buffer) {
  return (struct cuda_copy_side){
      .memory_type = CU_MEMORYTYPE_HOST,
      .host = buffer,
      .pitch = box->width,
      .height = box->height,
  };
}

static struct cuda_copy_side device_side(const struct box *box) {
  return (struct cuda_copy_side){
      .memory_type = CU_MEMORYTYPE_DEVICE,
      .device = box->pieces->device,
      .pitch = box->row_pitch,
      .height = box->plane_pitch / box->row_pitch,
  };
}

void box_upload(const struct action *action, const struct box *box, char *buffer) {
  if (box->height == 1) {
    CUDA_CALL(action, cuMemcpyHtoDAsync, box->pieces->device, buffer, box->width, nvidia_stream(action));
    return;
  }
  struct cuda_copy copy = {host_side(box, buffer), device_side(box), box->width, box->height, box->depth};
  CUDA_CALL(action, cuMemcpy3DAsync, &copy, nvidia_stream(action));
}

void box_download(const struct action *action, const struct box *box, char *buffer) {
  if (box->height == 1) {
    CUDA_CALL(action, cuMemcpyDtoHAsync, buffer, box->pieces->device, box->width, nvidia_stream(action));
    return;
  }
  struct cuda_copy copy = {device_side(box), host_side(box, buffer), box->width, box->height, box->depth};
  CUDA_CALL(action, cuMemcpy3DAsync, &copy, nvidia_stream(action));
}

void box_zero(const struct action *action, const struct box *box) {
  CUstream stream = nvidia_stream(action);
  for (size_t plane = 0; plane < box->depth; plane++) {
    CUdeviceptr start = box->pieces->device + plane * box->plane_pitch;
    if (box->height == 1)
      CUDA_CALL(action, cuMemsetD8Async, start, 0, box->width, stream);
    else
      CUDA_CALL(action, cuMemsetD2D8Async, start, box->row_pitch, 0, box->width, box->height, stream);
  }
}
