// Checks launches, and runs them when their stream comes to them.
#include "modules.h"

#include <inttypes.h>

enum { MOST_THREADS = 512, MOST_SHARED = 48 << 10, MOST_ROWS = 65535 };

struct launch {
  CUfunction function;
  struct ptx_launch grid;
};

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  BEGIN(true);
  loaded(function->module);
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "unknown attribute");
  *value = MOST_THREADS;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared) {
  BEGIN(true);
  loaded(function->module);
  require(threads > 0 && threads <= MOST_THREADS && shared <= MOST_SHARED, "no such block");
  *blocks = threads < 64 ? 32 : 2048 / threads;
  return CUDA_SUCCESS;
}

static char *copy_parameters(const struct ptx_function *kernel, void **values) {
  char *buffer = calloc(1, ptx_parameter(kernel, SIZE_MAX).offset + 1);
  struct ptx_parameter parameter;
  for (size_t i = 0; (parameter = ptx_parameter(kernel, i)).size > 0; i++) {
    require(values[i], "parameter %zu is missing", i);
    memcpy(buffer + parameter.offset, values[i], parameter.size);
  }
  return buffer;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                        CUstream stream, void **parameters, void **extra) {
  BEGIN(true);
  loaded(function->module);
  uint64_t grid_size = (uint64_t)blocks * blocks_y * blocks_z,
           block_size = (uint64_t)threads * threads_y * threads_z;
  require(grid_size > 0 && blocks <= INT32_MAX && blocks_y <= MOST_ROWS && blocks_z <= MOST_ROWS,
          "no such grid");
  require(block_size > 0 && block_size <= MOST_THREADS, "no such block");
  require(shared <= MOST_SHARED && !extra, "too much shared memory");
  note("launch %s: %" PRIu64 " blocks of %" PRIu64 " on device %d stream %td\n", function->name,
       grid_size, block_size, current->ordinal, resolve(stream) - current->streams);
  calls.launches++;
  struct launch *launch = malloc(sizeof *launch);
  *launch = (struct launch){function,
                            {function->kernel,
                             {blocks, blocks_y, blocks_z},
                             {threads, threads_y, threads_z},
                             shared,
                             current->limits[CU_LIMIT_STACK_SIZE],
                             copy_parameters(function->kernel, parameters)}};
  return queue_launch(stream, launch);
}

static CUresult run_in_current(const struct launch *launch) {
  static const CUresult results[] = {
      [PTX_FINISHED] = CUDA_SUCCESS,
      [PTX_ILLEGAL_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
      [PTX_MISALIGNED_ADDRESS] = CUDA_ERROR_MISALIGNED_ADDRESS,
      [PTX_TRAPPED] = CUDA_ERROR_LAUNCH_FAILED,
      [PTX_ASSERTED] = CUDA_ERROR_ASSERT,
  };
  loaded(launch->function->module);
  struct ptx_counts counts;
  enum ptx_outcome outcome = ptx_run(&launch->grid, &counts);
  require(outcome != PTX_UNDEFINED, "what the kernel does is undefined");
  note("ran %s: %" PRIu64 " instructions, %" PRIu64 " sectors by warp, %" PRIu64
       " sectors by block\n",
       launch->function->name, counts.instructions, counts.warp_sectors, counts.block_sectors);
  return results[outcome];
}

void run_launch(struct launch *launch, CUcontext context) {
  CUcontext own = current;
  current = context;
  if (context->fault == CUDA_SUCCESS)
    context->fault = run_in_current(launch);
  current = own;
  free(launch->grid.parameters);
  free(launch);
}
