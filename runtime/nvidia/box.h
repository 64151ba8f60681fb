/* Finds, among many small transfers, those that one call of the driver can do. On the device they must make a box:
 * planes of evenly spaced rows. On the host they may be anywhere, since they are packed into pinned memory. */
#ifndef ACCGO_BOX_H
#define ACCGO_BOX_H

#include "nvidia.h"

/* One contiguous transfer. */
struct copy_piece {
  CUdeviceptr device;
  size_t size;
  char *host;        /* null for a store, and for zeros */
  const void *value; /* what a store writes */
  size_t position;   /* in the order of submission */
};

struct box {
  const struct copy_piece *pieces;
  size_t count;
  size_t width, height, depth; /* the bytes of a row, the rows of a plane, and the planes */
  size_t row_pitch, plane_pitch;
};

static inline size_t box_bytes(const struct box *box) { return box->width * box->height * box->depth; }

static inline struct box box_of_one(const struct copy_piece *piece) {
  return (struct box){piece, 1, piece->size, 1, 1, piece->size, piece->size};
}

/* Orders pieces by device address, and returns true, unless some overlap, when the order of submission matters. */
bool pieces_sort(struct copy_piece *pieces, size_t count);

/* A box that starts with the first piece, and has as many more as fit in some bytes. Sorted pieces may be those of
 * several sections in turn, as for two columns, so then the box's own are picked out and moved to the front. */
struct box box_find(struct copy_piece *pieces, size_t count, bool are_sorted, size_t most_bytes);

/* The least range that has all of a box's host memory. */
struct host_range box_host_range(const struct box *box);

/* These copy between the pieces' host memory and a buffer of box_bytes. */
void box_pack(const struct box *box, char *buffer);
void box_unpack(const struct box *box, const char *buffer);

/* These queue work in the action's stream. */
void box_upload(const struct action *action, const struct box *box, char *buffer);
void box_download(const struct action *action, const struct box *box, char *buffer);
void box_zero(const struct action *action, const struct box *box);

#endif
