#ifndef STREAMS_H
#define STREAMS_H

#include "driver.h"

// One side of a copy, as the host can reach it.
struct copy_side {
  char *bytes;
  size_t row_pitch, plane_pitch;
};

struct copy {
  struct copy_side target, source;
  size_t width, height, depth;
};

void perform_copy(const struct copy *copy);

// staged is freed after the copy. It may be null.
CUresult queue_copy(CUstream stream, struct copy copy, char *staged);

// Does all of a stream's work, and counts that as a wait.
CUresult wait_for_stream(CUstream stream);

#endif
