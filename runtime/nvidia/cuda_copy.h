/* The driver's CUDA_MEMCPY3D. The tests check its layout against cuda.h. */
#ifndef ACCGO_CUDA_COPY_H
#define ACCGO_CUDA_COPY_H

#include <stddef.h>

struct cuda_copy_side {
  size_t x, y, z, level;
  unsigned memory_type;
  void *host;
  unsigned long long device;
  void *array, *reserved;
  size_t pitch, height;
};

struct cuda_copy {
  struct cuda_copy_side source, target;
  size_t width, height, depth;
};

#endif
