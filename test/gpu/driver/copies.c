// Copies and fills. Pinned memory is read and written when the stream comes to the copy. Pageable
// memory is read at once, and a copy to it makes the host wait.
#include "streams.h"

void perform_copy(const struct copy *copy) {
  const struct copy_side *to = &copy->target, *from = &copy->source;
  for (size_t z = 0; z < copy->depth; z++)
    for (size_t y = 0; y < copy->height; y++)
      memmove(to->bytes + z * to->plane_pitch + y * to->row_pitch,
              from->bytes + z * from->plane_pitch + y * from->row_pitch, copy->width);
}

// The bytes from the first that one side of a copy touches to the last.
static size_t reach(const struct copy *copy, const struct copy_side *side) {
  return (copy->depth - 1) * side->plane_pitch + (copy->height - 1) * side->row_pitch + copy->width;
}

static CUresult upload(struct copy copy, CUdeviceptr target, CUstream stream) {
  calls.copies++;
  copy.target.bytes = backing(target, reach(&copy, &copy.target), false);
  size_t size = reach(&copy, &copy.source);
  if (is_pinned(copy.source.bytes, size))
    return queue_copy(stream, copy, NULL);
  copy.source.bytes = memcpy(malloc(size), copy.source.bytes, size);
  return queue_copy(stream, copy, copy.source.bytes);
}

static CUresult download(struct copy copy, CUdeviceptr source, CUstream stream) {
  calls.copies++;
  copy.source.bytes = backing(source, reach(&copy, &copy.source), false);
  queue_copy(stream, copy, NULL);
  if (is_pinned(copy.target.bytes, reach(&copy, &copy.target)))
    return CUDA_SUCCESS;
  return wait_for_stream(resolve(stream));
}

static struct copy plain_copy(void *target, const void *source, size_t size) {
  return (struct copy){{target}, {(char *)source}, size, 1, 1};
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t size, CUstream stream) {
  BEGIN(true);
  return upload(plain_copy(NULL, source, size), target, stream);
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t size, CUstream stream) {
  BEGIN(true);
  return download(plain_copy(target, NULL, size), source, stream);
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  BEGIN(true);
  calls.copies++;
  struct copy copy = plain_copy(backing(target, size, true), backing(source, size, true), size);
  return queue_copy(stream, copy, NULL);
}

static struct copy_side side_of(const CUDA_MEMCPY3D *copy, const void *host, size_t pitch,
                                size_t height) {
  require(pitch >= copy->WidthInBytes && pitch <= INT32_MAX, "the pitch is %zu", pitch);
  require(height >= copy->Height, "the planes overlap");
  return (struct copy_side){(char *)host, pitch, pitch * height};
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *c, CUstream stream) {
  BEGIN(true);
  bool has_offset = c->srcXInBytes || c->srcY || c->srcZ || c->dstXInBytes || c->dstY || c->dstZ;
  require(!has_offset && !c->srcLOD && !c->dstLOD && !c->reserved0 && !c->reserved1,
          "unknown fields are set");
  struct copy copy = {side_of(c, c->dstHost, c->dstPitch, c->dstHeight),
                      side_of(c, c->srcHost, c->srcPitch, c->srcHeight), c->WidthInBytes, c->Height,
                      c->Depth};
  if (c->srcMemoryType == CU_MEMORYTYPE_HOST && c->dstMemoryType == CU_MEMORYTYPE_DEVICE)
    return upload(copy, c->dstDevice, stream);
  require(c->srcMemoryType == CU_MEMORYTYPE_DEVICE && c->dstMemoryType == CU_MEMORYTYPE_HOST,
          "unknown direction");
  return download(copy, c->srcDevice, stream);
}

// Copies one row of the value to every row.
static CUresult fill(CUdeviceptr target, size_t pitch, unsigned char value, size_t width,
                     size_t height, CUstream stream) {
  calls.fills++;
  char *row = memset(malloc(width), value, width);
  struct copy copy = {{NULL, pitch}, {row}, width, height, 1};
  copy.target.bytes = backing(target, reach(&copy, &copy.target), false);
  return queue_copy(stream, copy, row);
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t count, CUstream stream) {
  BEGIN(true);
  return fill(target, count, value, count, 1, stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr target, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  BEGIN(true);
  require(pitch >= width, "the rows overlap");
  return fill(target, pitch, value, width, height, stream);
}
