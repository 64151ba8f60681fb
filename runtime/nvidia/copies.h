/* Copies between the host and a GPU. The driver makes the host wait for a copy to pageable memory, and may for one from
 * it, so most go through pinned memory. */
#ifndef ACCGO_COPIES_H
#define ACCGO_COPIES_H

#include "box.h"

/* Puts the pieces in the action's stream. The kind is OPERATION_UPLOAD, OPERATION_DOWNLOAD or OPERATION_ZERO. */
void gpu_copy_pieces(const struct action *action, enum operation_kind kind, struct copy_piece *pieces, size_t count);

#endif
