/* Private storage for regions. Each thread has an arena: a stack of chunks, in which pieces are allocated by bumping a
 * pointer. A piece that is released out of order is reclaimed once those above it have been. */
#include "../core/checker_table.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/sanitizer.h"
#include "../core/thread.h"

#include <stdlib.h>

enum {
  PIECE_ALIGNMENT = 64,
  MIN_CHUNK_BYTES = 64 << 10,
  MAX_SPARE_BYTES = 64 << 20,
};

struct piece {
  _Alignas(PIECE_ALIGNMENT) struct piece *below;
  bool is_released;
};

struct chunk {
  _Alignas(PIECE_ALIGNMENT) struct chunk *below;
  struct piece *top;
  char *unused, *end;
};

static _Thread_local struct arena {
  struct chunk *top;
  struct chunk *spare; /* the largest empty one, kept so that a loop of launches stops calling malloc */
} arena;

static pthread_key_t arena_key;

static void release_arena(void *argument) {
  struct arena *ending = argument;
  free(ending->spare);
  ending->spare = NULL;
}

static void create_arena_key(void) { pthread_key_create(&arena_key, release_arena); }

static size_t chunk_size(const struct chunk *chunk) { return chunk ? (size_t)(chunk->end - (const char *)chunk) : 0; }

static struct chunk *new_chunk(size_t least) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_arena_key);
  pthread_setspecific(arena_key, &arena);
  size_t size = least + MIN_CHUNK_BYTES + MINIMUM(chunk_size(arena.top), MAX_SPARE_BYTES / 2);
  struct chunk *chunk = allocate_aligned(size, PIECE_ALIGNMENT);
  chunk->end = (char *)chunk + size;
  return chunk;
}

static struct chunk *push_chunk(size_t room) {
  struct chunk *chunk = arena.spare;
  if (chunk && chunk_size(chunk) >= sizeof *chunk + room)
    arena.spare = NULL;
  else
    chunk = new_chunk(sizeof *chunk + room);
  chunk->below = arena.top;
  chunk->top = NULL;
  chunk->unused = (char *)(chunk + 1);
  arena.top = chunk;
  return chunk;
}

static void pop_chunk(void) {
  struct chunk *chunk = arena.top, *unwanted = chunk;
  arena.top = chunk->below;
  if (chunk_size(chunk) <= MAX_SPARE_BYTES && chunk_size(chunk) > chunk_size(arena.spare)) {
    unwanted = arena.spare;
    arena.spare = chunk;
  }
  if (unwanted)
    free(unwanted);
}

static size_t checked_size(int64_t size) {
  if (size < 0 || size > PTRDIFF_MAX / 2)
    fail(this_thread.running ? this_thread.running->site : NULL,
         size < 0 ? acc_error_invalid_data_section : acc_error_out_of_memory, "private data has %s size, %lld bytes",
         size < 0 ? "a negative" : "an impossible", (long long)size);
  return (size_t)size;
}

void *rt_accgo1_shared_allocate(int64_t size) {
  void *memory = allocate_aligned(checked_size(size), PIECE_ALIGNMENT);
  if (checker())
    checker()->allocated(PRIVATE_MEMORY, memory, (size_t)size);
  return memory;
}

void rt_accgo1_shared_release(void *memory) {
  if (checker())
    checker()->released(memory);
  free(memory);
}

void *rt_accgo1_scratch_allocate(int64_t size) {
  if (checker() || sanitizer_watches_heap()) /* an arena would hide leaks and overruns */
    return rt_accgo1_shared_allocate(size);
  size_t room = sizeof(struct piece) + ((checked_size(size) + PIECE_ALIGNMENT - 1) & -(size_t)PIECE_ALIGNMENT);
  struct chunk *chunk = arena.top;
  if (!chunk || (size_t)(chunk->end - chunk->unused) < room)
    chunk = push_chunk(room);
  struct piece *piece = (struct piece *)chunk->unused;
  piece->below = chunk->top;
  piece->is_released = false;
  chunk->top = piece;
  chunk->unused += room;
  return piece + 1;
}

void rt_accgo1_scratch_release(void *memory) {
  if (checker() || sanitizer_watches_heap() || !memory) {
    rt_accgo1_shared_release(memory);
    return;
  }
  ((struct piece *)memory - 1)->is_released = true;
  while (arena.top && arena.top->top->is_released) {
    struct chunk *chunk = arena.top;
    chunk->unused = (char *)chunk->top;
    chunk->top = chunk->top->below;
    if (!chunk->top)
      pop_chunk();
  }
}
