// Remembers who has touched each piece of global and shared memory in a launch, to find races and
// to count sectors.
//
// Two accesses are in order if one thread makes both, if a barrier of both threads lies between
// them, or if the first is followed by a fence and the second preceded by one. Atomics do not race
// with each other, and a store of the value that is there already races with nothing.
#include "machine.h"

enum { PAGE_BYTES = 256, BUCKETS = 1 << 16 };

// A time of 0 means that there has been no such access.
struct stamp {
  uint32_t thread, time;
};

// Of the reads and the atomic writes, two are kept: no thread can be the author of both.
struct cell {
  struct stamp write, reads[2], atomics[2];
  bool is_written, is_read_non_coherently;
};

struct page {
  struct page *next_in_bucket, *next;
  uint64_t number;
  size_t cell_bytes; // the smallest access so far
  struct cell *cells;
  // The last block to touch it, plus 1, and the sectors that this block has touched.
  uint32_t block;
  uint8_t sectors;
};

static struct page *buckets[BUCKETS], *pages;

// The times of the last events. The clock advances at each.
static uint32_t now = 1;
static struct {
  uint32_t barrier, warp_barriers[MOST_THREADS / WARP_SIZE];
  uint32_t fence, fence_before_barrier;
} block_times;
// Null until there is a fence. Each thread has its last, and each block the last barrier that a
// fence has followed.
static uint32_t *thread_fences, *block_releases;

static struct {
  uint64_t sectors[WARP_SIZE];
  size_t count;
} request;

void shadow_start_block(void) { memset(&block_times, 0, sizeof block_times); }

void shadow_start_request(void) { request.count = 0; }

void shadow_block_barrier(void) {
  block_times.barrier = ++now;
  block_times.fence_before_barrier = block_times.fence;
}

void shadow_warp_barrier(const struct thread *lane) {
  block_times.warp_barriers[lane->index / WARP_SIZE] = ++now;
}

void shadow_fence(const struct thread *thread) {
  if (!thread_fences) {
    const unsigned *sizes = grid.launch->blocks;
    size_t blocks = (size_t)sizes[0] * sizes[1] * sizes[2];
    thread_fences = zeroed(blocks * grid.block_size * sizeof *thread_fences);
    block_releases = zeroed(blocks * sizeof *block_releases);
  }
  thread_fences[thread->number] = block_times.fence = ++now;
  block_releases[grid.block] = block_times.barrier;
}

static bool is_before(struct stamp earlier, const struct thread *thread) {
  if (earlier.time == 0 || earlier.thread == thread->number)
    return true;
  uint32_t index = earlier.thread - (thread->number - thread->index),
           warp = thread->index / WARP_SIZE;
  if (index < grid.block_size && earlier.time < block_times.barrier)
    return true;
  if (index < grid.block_size && index / WARP_SIZE == warp &&
      earlier.time < block_times.warp_barriers[warp])
    return true;
  if (!thread_fences)
    return false;
  bool is_released = earlier.time < thread_fences[earlier.thread] ||
                     earlier.time < block_releases[earlier.thread / grid.block_size];
  return is_released && (earlier.time < thread_fences[thread->number] ||
                         earlier.time < block_times.fence_before_barrier);
}

static void require_order(const struct thread *thread, const char *own, struct stamp earlier,
                          const char *other) {
  if (!is_before(earlier, thread))
    stop(thread, PTX_UNDEFINED,
         "a race: this %s what thread %u of block %u %s, with no barrier or fences between", own,
         earlier.thread % grid.block_size, earlier.thread / grid.block_size, other);
}

static void remember(struct stamp *pair, const struct thread *thread) {
  pair[!is_before(pair[0], thread)] = (struct stamp){thread->number, now};
}

static void check_cell(const struct thread *thread, struct cell *cell, enum access access) {
  bool writes = access == WRITE || access == WRITE_SAME_VALUE || access == ATOMIC_WRITE;
  cell->is_written |= writes;
  cell->is_read_non_coherently |= access == READ_NON_COHERENT;
  if (cell->is_written && cell->is_read_non_coherently)
    stop(thread, PTX_UNDEFINED, "ld.global.nc reads data that the kernel writes");
  if (access == READ_NON_COHERENT || access == GUESS)
    return;
  if (access == WRITE_SAME_VALUE) {
    // Whichever of the two stores a reader follows, it finds this value.
    if (!is_before(cell->write, thread))
      cell->write.time = 0;
    return;
  }
  const char *verb = writes ? "writes" : "reads";
  require_order(thread, verb, cell->write, "wrote");
  for (int i = 0; i < 2; i++) {
    if (writes)
      require_order(thread, verb, cell->reads[i], "read");
    if (access == READ || access == WRITE)
      require_order(thread, verb, cell->atomics[i], "updated atomically");
  }
  if (access == READ)
    remember(cell->reads, thread);
  else if (access == ATOMIC_WRITE)
    remember(cell->atomics, thread);
  else if (access == WRITE)
    *cell = (struct cell){.write = {thread->number, now}, .is_written = true};
}

static struct page *page_of(uint64_t address) {
  uint64_t number = address / PAGE_BYTES;
  struct page **bucket = &buckets[number % BUCKETS], *page = *bucket;
  while (page && page->number != number)
    page = page->next_in_bucket;
  if (!page) {
    page = zeroed(sizeof *page);
    *page = (struct page){*bucket, pages, number, PAGE_BYTES, zeroed(sizeof(struct cell))};
    *bucket = pages = page;
  }
  return page;
}

static void split_cells(struct page *page, size_t cell_bytes) {
  struct cell *cells = zeroed(PAGE_BYTES / cell_bytes * sizeof *cells);
  for (size_t i = 0; i < PAGE_BYTES / cell_bytes; i++)
    cells[i] = page->cells[i * cell_bytes / page->cell_bytes];
  free(page->cells);
  page->cells = cells;
  page->cell_bytes = cell_bytes;
}

static void count_sector(struct page *page, uint64_t address) {
  uint8_t bit = (uint8_t)(1 << address % PAGE_BYTES / SECTOR_BYTES);
  grid.counts.block_sectors += !(page->sectors & bit);
  page->sectors |= bit;
  for (size_t i = request.count; i-- > 0;)
    if (request.sectors[i] == address / SECTOR_BYTES)
      return;
  if (request.count < WARP_SIZE)
    request.sectors[request.count++] = address / SECTOR_BYTES;
  grid.counts.warp_sectors++;
}

// An access is aligned to its size, so it lies in one sector.
void shadow_access(const struct thread *thread, uint64_t address, size_t size, enum access access) {
  struct page *page = page_of(address);
  bool is_shared = address - SHARED_WINDOW < WINDOW_BYTES;
  if (size < page->cell_bytes)
    split_cells(page, size);
  if (page->block != grid.block + 1) {
    page->block = grid.block + 1;
    page->sectors = 0;
    if (is_shared)
      memset(page->cells, 0, PAGE_BYTES / page->cell_bytes * sizeof *page->cells);
  }
  if (!is_shared)
    count_sector(page, address);
  int shift = __builtin_ctzll(page->cell_bytes);
  struct cell *first = &page->cells[address % PAGE_BYTES >> shift];
  for (size_t i = 0; i < size >> shift; i++)
    check_cell(thread, first + i, access);
}

void shadow_clear(void) {
  while (pages) {
    struct page *page = pages;
    pages = page->next;
    buckets[page->number % BUCKETS] = NULL;
    free(page->cells);
    free(page);
  }
  free(thread_fences);
  free(block_releases);
  thread_fences = block_releases = NULL;
  now = 1;
}
