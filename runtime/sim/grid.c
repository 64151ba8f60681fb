/* Runs a kernel on the sim device. Blocks are spread over the pool, and the threads of a block take turns in a seeded
 * order. Each warp runs as far as it can before the next one starts, so that a missing barrier shows. */
#include "../core/entry_points.h"
#include "../core/environment.h"
#include "../core/error.h"
#include "fiber.h"
#include "sim.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

enum { DEFAULT_SIM_BLOCKS = 256, MAX_REDUCING_BLOCKS = 16, SHARED_ALIGNMENT = 256 };

/* Why a simulated thread has yielded. The first two wait only for its warp. */
enum stop { AT_WARP_BARRIER, AT_SHUFFLE, AT_BARRIER, AT_END };

struct sim_thread {
  struct fiber fiber;
  enum stop stop;
  int64_t place;    /* which barrier or shuffle of the code */
  uint32_t offered; /* the value that it gives to a shuffle */
};

struct sim_launch {
  const struct accgo_kernel *kernel;
  const struct accgo_grid *grid;
  void **parameters;
  const uint32_t *counter;
};

struct sim_block {
  struct sim_launch launch;
  int64_t index;
  uint32_t current; /* the thread that is running */
  uint64_t random;
  uint16_t *shared;
  size_t shared_size;
  const char *stack_top; /* of threads that need no fibers */
  struct sim_thread *threads;
  struct fiber scheduler;
  uint32_t shuffled[WARP_SIZE];
};

static _Thread_local struct sim_block *running_block;

static int sim_blocks, sim_seed;

static void read_sim_settings(void) {
  sim_blocks = environment_number("ACCGO_SIM_BLOCKS", 1, 1 << 20, DEFAULT_SIM_BLOCKS);
  sim_seed = environment_number("ACCGO_SIM_SEED", 0, INT_MAX, 0);
}

int64_t sim_max_threads(const struct action *action, const struct accgo_kernel *kernel) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)action, (void)kernel;
  pthread_once(&once, read_sim_settings);
  return MAX_BLOCK_THREADS;
}

int64_t sim_saturating_blocks(const struct action *action, const struct accgo_kernel *kernel, int64_t threads) {
  (void)action, (void)threads;
  return kernel->flags & ACCGO_REDUCES ? MINIMUM(sim_blocks, MAX_REDUCING_BLOCKS) : sim_blocks;
}

int64_t sim_multiprocessors(struct device *device) {
  (void)device;
  return 1;
}

/* A launch is complete before its thread starts another. */
void *sim_block_counter(const struct action *action) {
  static _Thread_local uint32_t counter;
  (void)action;
  return &counter;
}

static uint32_t next_random(struct sim_block *block) {
  block->random = block->random * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(block->random >> 40);
}

/* The lane that runs at a turn. The random number in order picks a permutation: an odd stride and an offset. */
static uint32_t lane_at(uint32_t order, uint32_t turn) { return (turn * (order / WARP_SIZE | 1) + order) % WARP_SIZE; }

static void stop_thread(enum stop stop, int64_t place, uint32_t offered) {
  struct sim_block *block = running_block;
  if (!block->threads)
    fail(this_thread.running->site, acc_error_execution, "%s has a barrier that it did not declare",
         block->launch.kernel->name);
  struct sim_thread *thread = &block->threads[block->current];
  thread->stop = stop;
  thread->place = place;
  thread->offered = offered;
  fiber_switch(&thread->fiber, block->scheduler);
}

static void run_thread(void) {
  const struct sim_launch *launch = &running_block->launch;
  launch->kernel->simulated(launch->parameters);
  stop_thread(AT_END, 0, 0);
}

/* Stops the program unless two threads have yielded at the same point. */
static void require_together(const struct sim_block *block, uint32_t first, uint32_t second) {
  static const char *const names[] = {"a barrier of its warp", "a shuffle", "a barrier", "the end"};
  const struct sim_thread *a = &block->threads[first], *b = &block->threads[second];
  if (a->stop != b->stop || a->place != b->place)
    fail(this_thread.running->site, acc_error_execution,
         "divergent barrier in block %" PRId64 ": thread %" PRIu32 " is at %s, and thread %" PRIu32
         " at %s; another gang may have changed data that decides what this one does",
         block->index, first, names[a->stop], second, a->stop == b->stop ? "another" : names[b->stop]);
}

/* Runs a warp until it ends or waits for the block. */
static void run_warp(struct sim_block *block, uint32_t first) {
  do {
    uint32_t order = next_random(block);
    for (uint32_t turn = 0; turn < WARP_SIZE; turn++) {
      block->current = first + lane_at(order, turn);
      fiber_switch(&block->scheduler, block->threads[block->current].fiber);
    }
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
      require_together(block, first, first + lane);
      block->shuffled[lane] = block->threads[first + lane].offered;
    }
  } while (block->threads[first].stop < AT_BARRIER);
}

static void run_block_on_fibers(struct sim_block *block) {
  uint32_t warps = (uint32_t)block->launch.grid->threads / WARP_SIZE;
  for (uint32_t i = 0; i < warps * WARP_SIZE; i++)
    block->threads[i].fiber = fiber_start(i, run_thread);
  do {
    /* The warps go round from a random one, forward or backward. */
    uint32_t order = next_random(block);
    uint32_t step = order & 1 ? 1 : warps - 1;
    for (uint32_t turn = 0; turn < warps; turn++)
      run_warp(block, (order / 2 + turn * step) % warps * WARP_SIZE);
    for (uint32_t warp = 1; warp < warps; warp++)
      require_together(block, 0, warp * WARP_SIZE);
  } while (block->threads[0].stop != AT_END);
}

/* A kernel with no barriers needs no fibers: each thread runs to its end. */
static void run_block_sequentially(struct sim_block *block) {
  uint32_t threads = (uint32_t)block->launch.grid->threads, order = next_random(block);
  for (uint32_t first = 0; first < threads; first += WARP_SIZE) {
    for (uint32_t turn = 0; turn < WARP_SIZE; turn++) {
      block->current = first + lane_at(order, turn);
      if (block->current < threads)
        block->launch.kernel->simulated(block->launch.parameters);
    }
  }
}

static void run_blocks(void *argument, int64_t first, int64_t end) {
  struct sim_block block = {.launch = *(const struct sim_launch *)argument};
  int64_t threads = block.launch.grid->threads;
  size_t bytes = (size_t)shared_bytes(block.launch.kernel, threads);
  block.shared = allocate_aligned(bytes, SHARED_ALIGNMENT);
  if (block.launch.kernel->flags & ACCGO_SYNCHRONIZES)
    block.threads = allocate_record((size_t)threads * sizeof *block.threads);
  block.shared_size = bytes;
  block.stack_top = __builtin_frame_address(0);
  sim_prepare_for_faults();
  running_block = &block;
  for (block.index = first; block.index < end; block.index++) {
    block.random = ((uint64_t)sim_seed << 32) + (uint64_t)block.index;
    sim_poison(block.shared, bytes);
    if (block.threads)
      run_block_on_fibers(&block);
    else
      run_block_sequentially(&block);
  }
  running_block = NULL;
  free(block.threads);
  free(block.shared);
}

void sim_launch(const struct action *action, const struct accgo_kernel *kernel, const struct accgo_grid *grid,
                void **parameters) {
  struct sim_launch launch = {kernel, grid, parameters, sim_block_counter(action)};
  rt_accgo1_run_gangs(run_blocks, &launch, grid->blocks);
}

bool sim_is_thread_memory(const void *address) {
  const struct sim_block *block = running_block;
  if (!block || address == block->launch.counter || (uintptr_t)address - (uintptr_t)block->shared < block->shared_size)
    return true;
  const char *top = block->threads ? fiber_stack_top(block->current) : block->stack_top;
  return (const char *)address >= (const char *)__builtin_frame_address(0) && (const char *)address < top;
}

/* Where these are called, a gang is a block and has one worker. On a CPU it has one lane too. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int rt___pgi_gangidx(void) { return (int)(running_block ? running_block->index : this_thread.gang); }
int rt___pgi_workeridx(void) { return 0; }
int rt___pgi_vectoridx(void) { return running_block ? (int)running_block->current : 0; }
int rt___pgi_blockidx(int dimension) { return dimension == 1 ? rt___pgi_gangidx() : 0; }
int rt___pgi_threadidx(int dimension) { return dimension == 1 ? rt___pgi_vectoridx() : 0; }
/* NOLINTEND(bugprone-reserved-identifier) */

int64_t rt_accgo1_gpu_thread(void) { return running_block->current; }
int64_t rt_accgo1_gpu_threads(void) { return running_block->launch.grid->threads; }
int64_t rt_accgo1_gpu_block(void) { return running_block->index; }
int64_t rt_accgo1_gpu_blocks(void) { return running_block->launch.grid->blocks; }

int64_t rt_accgo1_gpu_threads_along(int64_t axis) {
  return threads_along(running_block->launch.kernel, running_block->launch.grid, axis);
}

int64_t rt_accgo1_gpu_blocks_along(int64_t axis) {
  return blocks_along(running_block->launch.kernel, running_block->launch.grid, axis);
}

static int64_t index_along(int64_t axis, int64_t flat, int64_t (*size_along)(int64_t)) {
  for (int64_t inner = 0; inner < axis; inner++)
    flat /= size_along(inner);
  return flat % size_along(axis);
}

int64_t rt_accgo1_gpu_thread_along(int64_t axis) {
  return index_along(axis, running_block->current, rt_accgo1_gpu_threads_along);
}

int64_t rt_accgo1_gpu_block_along(int64_t axis) {
  return index_along(axis, running_block->index, rt_accgo1_gpu_blocks_along);
}

void *rt_accgo1_gpu_shared(void) { return running_block->shared; }
void rt_accgo1_gpu_barrier(int64_t place) { stop_thread(AT_BARRIER, place, 0); }
void rt_accgo1_gpu_warp_barrier(int64_t place) { stop_thread(AT_WARP_BARRIER, place, 0); }

uint32_t rt_accgo1_gpu_shuffle(int64_t place, uint32_t value, uint32_t source_lane) {
  stop_thread(AT_SHUFFLE, place, value);
  return running_block->shuffled[source_lane % WARP_SIZE];
}
