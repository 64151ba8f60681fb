#include "box.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PITCH = INT32_MAX, MOST_SKIPPED = 8 /* pieces of other sections, between two rows */ };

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

bool pieces_sort(struct copy_piece *pieces, size_t count) {
  if (pieces_ascend(pieces, count))
    return true;
  qsort(pieces, count, sizeof *pieces, compare_device_addresses);
  if (pieces_ascend(pieces, count))
    return true;
  qsort(pieces, count, sizeof *pieces, compare_positions);
  return false;
}

/* The pieces that a growing box has not come to yet. */
struct piece_cursor {
  const struct copy_piece *next, *end;
  CUdeviceptr limit; /* one copy cannot leave an allocation */
  size_t room, taken;
  bool may_skip;
};

/* Advances over the pieces that exactly cover a row, if there are such. */
static bool take_row(struct piece_cursor *cursor, CUdeviceptr start, size_t width) {
  if (width > cursor->room || start + width > cursor->limit)
    return false;
  const struct copy_piece *first = cursor->next;
  for (int skipped = 0; cursor->may_skip && skipped < MOST_SKIPPED && first != cursor->end && first->device < start;
       skipped++)
    first++;
  const struct copy_piece *piece = first;
  size_t covered = 0;
  for (; covered < width && piece != cursor->end && piece->device == start + covered; piece++)
    covered += piece->size;
  if (covered != width)
    return false;
  cursor->next = piece;
  cursor->room -= width;
  cursor->taken += (size_t)(piece - first);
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

/* How many of the next pieces could start the next row or plane. */
static size_t candidate_count(const struct piece_cursor *cursor) {
  return MINIMUM((size_t)(cursor->end - cursor->next), cursor->may_skip ? (size_t)MOST_SKIPPED + 1 : 1);
}

/* How far a piece is above a box's start, or 0. */
static size_t distance_to(const struct copy_piece *piece, const struct box *box) {
  return piece->device > box->pieces->device ? piece->device - box->pieces->device : 0;
}

static void take_planes(struct piece_cursor *cursor, struct box *box) {
  for (size_t i = 0; box->depth == 1 && i < candidate_count(cursor); i++) {
    /* The driver measures the distance between planes in rows. */
    size_t pitch = distance_to(cursor->next + i, box);
    if (pitch < box->plane_pitch || pitch % box->row_pitch != 0)
      continue;
    while (take_plane(cursor, box->pieces->device + box->depth * pitch, box)) {
      box->plane_pitch = pitch;
      box->depth++;
    }
  }
}

/* Extends a box of one row. */
static void take_rows_and_planes(struct piece_cursor *cursor, struct box *box, size_t pitch) {
  if (pitch == 0 || pitch < box->width || pitch > MAX_PITCH)
    return;
  box->row_pitch = pitch;
  while (take_row(cursor, box->pieces->device + box->height * pitch, box->width))
    box->height++;
  box->plane_pitch = box->height * pitch;
  if (box->height > 1)
    take_planes(cursor, box);
}

static bool box_holds(const struct box *box, const struct copy_piece *piece) {
  size_t in_plane = distance_to(piece, box) % box->plane_pitch;
  return in_plane / box->row_pitch < box->height && in_plane % box->row_pitch < box->width;
}

/* Puts a box's pieces before the others that lie among them. Both keep their order. */
static void move_to_front(const struct box *box, struct copy_piece *pieces, size_t count) {
  struct copy_piece *others = allocate_record((count - box->count) * sizeof *others);
  size_t own_count = 0, other_count = 0;
  for (size_t i = 0; i < count; i++) {
    if (box_holds(box, &pieces[i]))
      pieces[own_count++] = pieces[i];
    else
      others[other_count++] = pieces[i];
  }
  memcpy(pieces + own_count, others, other_count * sizeof *others);
  free(others);
}

static CUdeviceptr end_of_allocation(CUdeviceptr address) {
  CUdeviceptr start = 0;
  size_t size = 0;
  return cuda.cuMemGetAddressRange(&start, &size, address) == CUDA_SUCCESS ? start + size : address;
}

struct box box_find(struct copy_piece *pieces, size_t count, bool are_sorted, size_t most_bytes) {
  struct box row = box_of_one(pieces);
  if (count == 1 || pieces->size >= most_bytes)
    return row;
  struct piece_cursor after_row = {
      pieces + 1, pieces + count, end_of_allocation(pieces->device), most_bytes - pieces->size, 1, false,
  };
  while (after_row.next != after_row.end && take_row(&after_row, pieces->device + row.width, after_row.next->size))
    row.width += after_row.next[-1].size;
  after_row.may_skip = are_sorted;

  struct box best = row;
  struct piece_cursor after_best = after_row;
  for (size_t i = 0; i < candidate_count(&after_row) && after_best.taken < count; i++) {
    struct box box = row;
    struct piece_cursor cursor = after_row;
    take_rows_and_planes(&cursor, &box, distance_to(after_row.next + i, &row));
    if (cursor.taken > after_best.taken) {
      best = box;
      after_best = cursor;
    }
  }
  best.count = after_best.taken;
  if (pieces + best.count != after_best.next)
    move_to_front(&best, pieces, (size_t)(after_best.next - pieces));
  return best;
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
