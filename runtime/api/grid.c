/* Chooses the size and the shape of a kernel's grid. */
#include "../core/device.h"
#include "../core/entry_points.h"

enum {
  DEFAULT_BLOCK_THREADS = 128,
  /* Where a block's threads read the same data, a larger one fetches less. */
  REUSING_BLOCK_THREADS = 256,
  /* Where the number of gangs is free, their private data takes no more memory than this. */
  WORKSPACE_BUDGET = 256 << 20,
  /* CUDA's limits on the threads along a block's last axis, and on the blocks along each axis but the first. */
  MAX_BLOCK_DEPTH = 64,
  MAX_GRID_ROWS = 65535,
};

static int64_t divide_up(int64_t count, int64_t size) { return (count - 1) / size + 1; }

/* Whether the shared memory and the private data of a block are within their limits. */
static bool block_fits(const struct accgo_kernel *kernel, const struct accgo_grid *grid, int64_t threads) {
  return shared_bytes(kernel, threads) <= MAX_SHARED_BYTES && grid->thread_bytes <= WORKSPACE_BUDGET / threads;
}

static int64_t preferred_threads(const struct action *action, const struct accgo_kernel *kernel,
                                 const struct accgo_grid *grid) {
  if (grid->threads > 0)
    return grid->threads;
  /* Large blocks must not leave multiprocessors idle. */
  int64_t enough = REUSING_BLOCK_THREADS * action->device->driver->multiprocessors(action->device);
  return kernel->flags & ACCGO_REUSES && grid->trips >= enough ? REUSING_BLOCK_THREADS : DEFAULT_BLOCK_THREADS;
}

static int64_t choose_threads(const struct action *action, const struct accgo_kernel *kernel,
                              const struct accgo_grid *grid) {
  int64_t most = action->device->driver->max_threads(action, kernel);
  int64_t requested = MINIMUM(preferred_threads(action, kernel, grid), most);
  int64_t threads = MINIMUM(divide_up(requested, WARP_SIZE), most / WARP_SIZE) * WARP_SIZE;
  while (threads > WARP_SIZE && !block_fits(kernel, grid, threads))
    threads -= WARP_SIZE;
  return threads;
}

/* The most gangs that are worth having, however much work there is. */
static int64_t useful_gangs(const struct action *action, const struct accgo_kernel *kernel,
                            const struct accgo_grid *grid) {
  bool is_thread = kernel->flags & ACCGO_GANG_IS_THREAD;
  int64_t gangs = action->device->driver->saturating_blocks(action, kernel, grid->threads);
  if (is_thread)
    gangs *= grid->threads;
  int64_t bytes = MINIMUM(grid->gang_bytes, WORKSPACE_BUDGET) +
                  MINIMUM(grid->thread_bytes, WORKSPACE_BUDGET) * (is_thread ? 1 : grid->threads);
  return bytes > 0 ? MINIMUM(gangs, WORKSPACE_BUDGET / bytes) : gangs;
}

static void plan_flat_grid(const struct action *action, const struct accgo_kernel *kernel, struct accgo_grid *grid) {
  if (grid->gangs == 0) {
    int64_t useful = useful_gangs(action, kernel, grid);
    grid->gangs = MAXIMUM(MINIMUM(useful, grid->trips), 1);
  }
  if (grid->gangs < 0 || grid->gangs > INT32_MAX)
    rt_accgo1_bad_value(action->site, "the number of gangs", grid->gangs, "less than 2^31");
  grid->blocks = grid->gangs;
  if (kernel->flags & ACCGO_GANG_IS_THREAD) {
    int64_t unit = kernel->flags & ACCGO_SYNCHRONIZES ? WARP_SIZE : 1;
    grid->threads = MINIMUM(grid->threads, divide_up(grid->gangs, unit) * unit);
    grid->blocks = divide_up(grid->gangs, grid->threads);
  }
}

/* The threads along one axis of a block. Powers of two make whole warps, whatever their order. */
static int64_t side_for(int64_t extent, int64_t most, bool needs_whole_warps) {
  int64_t side = 1;
  while (side < extent && 2 * side <= most)
    side *= 2;
  return needs_whole_warps ? side : MAXIMUM(MINIMUM(extent, most), 1);
}

/* A block is a warp wide. The other axes take what they can use of the rest, and it gets wider by what is left. */
static void shape_block(const struct accgo_kernel *kernel, struct accgo_grid *grid) {
  bool synchronizes = kernel->flags & ACCGO_SYNCHRONIZES;
  int64_t *sides = grid->sides, *extents = grid->extents;
  int64_t room = grid->threads / side_for(extents[0], WARP_SIZE, synchronizes);
  sides[1] = side_for(extents[1], room, synchronizes);
  sides[2] = side_for(extents[2], MINIMUM(room / sides[1], MAX_BLOCK_DEPTH), synchronizes);
  int64_t rows = sides[1] * sides[2], width = grid->threads / rows;
  if (width > WARP_SIZE)
    width -= width % WARP_SIZE;
  sides[0] = side_for(synchronizes ? MAXIMUM(extents[0], WARP_SIZE / rows) : extents[0], width, synchronizes);
  grid->threads = sides[0] * rows;
}

/* The first axis gets all the blocks that it can use, and each later one what is left. */
static void plan_grid_with_axes(const struct action *action, const struct accgo_kernel *kernel,
                                struct accgo_grid *grid) {
  shape_block(kernel, grid);
  int64_t most = useful_gangs(action, kernel, grid) / grid->threads;
  grid->blocks = 1;
  for (int axis = 0; axis < AXIS_COUNT; axis++) {
    int64_t steps = divide_up(MAXIMUM(grid->extents[axis], 1), grid->sides[axis]);
    int64_t allowed = MAXIMUM(MINIMUM(most / grid->blocks, MAX_GRID_ROWS), 1);
    grid->spans[axis] = divide_up(steps, allowed) * grid->sides[axis];
    grid->blocks *= blocks_along(kernel, grid, axis);
  }
  grid->gangs = grid->blocks * grid->threads;
}

void rt_accgo1_plan_grid(const struct accgo_kernel *kernel, struct accgo_grid *grid) {
  struct action action = synchronous_action(this_thread.running->device, this_thread.running->site);
  grid->threads = choose_threads(&action, kernel, grid);
  if (kernel->flags & ACCGO_HAS_AXES)
    plan_grid_with_axes(&action, kernel, grid);
  else
    plan_flat_grid(&action, kernel, grid);
}
