// Runs a grid. Blocks run one at a time and backwards, since nothing may depend on their order. A
// warp runs as far as it can before the next. Of its lanes, those that are furthest behind run
// together, so that they join up again.
#include "machine.h"

#include <fenv.h>
#include <stdarg.h>

struct grid grid;

// A block that only spins for this many rounds waits for another block, or for nothing.
enum { MOST_ROUNDS = 1 << 22 };

void stop(const struct thread *thread, enum ptx_outcome outcome, const char *format, ...) {
  const char *text = thread->next[-1].text;
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "ptx: ");
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fprintf(stderr, "\nptx:   at '%.*s' in %s\n", (int)strcspn(text, ";\n"), text,
          thread->frames[thread->depth - 1].function->name);
  fprintf(stderr, "ptx:   in thread %u of block %u of %s\n", thread->index, grid.block,
          grid.launch->kernel->name);
  longjmp(grid.stop, outcome);
}

struct warp {
  struct thread *lanes;
  unsigned size;
};

// The lanes that execute the next instruction together.
struct group {
  struct thread *members[WARP_SIZE];
  unsigned size;
  bool has_others; // whether more lanes are ready
};

static bool is_behind(const struct thread *a, const struct thread *b) {
  return a->depth != b->depth ? a->depth > b->depth : (uintptr_t)a->next < (uintptr_t)b->next;
}

static void choose_group(struct warp warp, struct group *group) {
  unsigned ready = 0;
  group->size = 0;
  for (struct thread *lane = warp.lanes; lane != warp.lanes + warp.size; lane++) {
    if (lane->state != READY)
      continue;
    ready++;
    if (group->size > 0 && is_behind(lane, group->members[0]))
      group->size = 0;
    if (group->size == 0 || !is_behind(group->members[0], lane))
      group->members[group->size++] = lane;
  }
  group->has_others = ready > group->size;
}

// Executes one instruction. Returns whether the group is still ready, and together.
static bool issue(const struct group *group) {
  const struct thread *leader = group->members[0];
  const struct instruction *instruction = leader->next;
  bool is_together = true;
  shadow_start_request();
  for (unsigned i = 0; i < group->size; i++) {
    struct thread *thread = group->members[i];
    thread->next = instruction + 1;
    if (truth_of(thread, &instruction->guard))
      instruction->execute(thread, instruction);
    is_together &= thread->state == READY && thread->next == leader->next;
  }
  grid.counts.instructions += group->size;
  return is_together;
}

// Lets some lanes go on, if all that they wait for have come or have exited.
static bool release_lanes(struct warp warp) {
  for (const struct thread *first = warp.lanes; first != warp.lanes + warp.size; first++) {
    if (first->state != AT_WARP_BARRIER)
      continue;
    uint32_t expected = expected_lanes(first), arrived = 0, elsewhere = 0;
    for (unsigned lane = 0; lane < warp.size; lane++) {
      const struct thread *other = &warp.lanes[lane];
      if (other->state == AT_WARP_BARRIER && other->next == first->next &&
          expected_lanes(other) == expected)
        arrived |= 1U << lane;
      else if (other->state != EXITED)
        elsewhere |= 1U << lane;
    }
    if (arrived & ~expected)
      stop(first, PTX_UNDEFINED, "a divergent shuffle or barrier: a lane is not in its own mask");
    if (elsewhere & expected)
      continue;
    meet_in_warp(warp.lanes, arrived);
    for (unsigned lane = 0; lane < warp.size; lane++)
      if (arrived >> lane & 1)
        warp.lanes[lane].state = READY;
    return true;
  }
  return false;
}

static void run_warp(struct warp warp) {
  struct group group;
  do {
    for (choose_group(warp, &group); group.size > 0; choose_group(warp, &group))
      while (issue(&group) && !group.has_others)
        continue;
  } while (release_lanes(warp));
}

#define FOR_EACH_THREAD(thread) \
  for (struct thread * (thread) = grid.threads; (thread) != grid.threads + grid.block_size; \
       (thread)++)

static struct thread *first_in_state(enum thread_state state) {
  FOR_EACH_THREAD(thread) {
    if (thread->state == state)
      return thread;
  }
  return NULL;
}

static void wake(enum thread_state state) {
  FOR_EACH_THREAD(thread) {
    if (thread->state == state)
      thread->state = READY;
  }
}

// Called when no thread can run. Returns false if all have exited.
static bool release_block(void) {
  const struct thread *first = first_in_state(AT_WARP_BARRIER);
  if (first)
    stop(first, PTX_UNDEFINED,
         "a divergent shuffle or barrier: some lanes of the warp wait elsewhere");
  first = first_in_state(AT_BLOCK_BARRIER);
  if (!first)
    return false;
  FOR_EACH_THREAD(thread) {
    if (thread->state == EXITED || thread->next != first->next)
      stop(first, PTX_UNDEFINED, "a divergent barrier: thread %u %s", thread->index,
           thread->state == EXITED ? "has exited" : "waits at another");
  }
  shadow_block_barrier();
  wake(AT_BLOCK_BARRIER);
  return true;
}

static void run_block(void) {
  memset(grid.shared, POISON, grid.shared_bytes);
  shadow_start_block();
  FOR_EACH_THREAD(thread) {
    thread->index = (unsigned)(thread - grid.threads);
    thread->number = grid.block * grid.block_size + thread->index;
    start_thread(thread, grid.launch->kernel);
  }
  for (int rounds = 0;;) {
    for (unsigned first = 0; first < grid.block_size; first += WARP_SIZE) {
      unsigned left = grid.block_size - first;
      run_warp((struct warp){grid.threads + first, left < WARP_SIZE ? left : WARP_SIZE});
    }
    const struct thread *spinner = first_in_state(SPINNING);
    if (spinner && ++rounds > MOST_ROUNDS)
      stop(spinner, PTX_UNDEFINED,
           "a deadlock: nothing in the block changes what the thread waits for");
    if (spinner)
      wake(SPINNING);
    else if (!release_block())
      return;
  }
}

static enum ptx_outcome run_blocks(void) {
  const unsigned *blocks = grid.launch->blocks;
  int outcome = setjmp(grid.stop);
  if (outcome != PTX_FINISHED)
    return (enum ptx_outcome)outcome;
  for (grid.block = blocks[0] * blocks[1] * blocks[2]; grid.block-- > 0;)
    run_block();
  return PTX_FINISHED;
}

enum ptx_outcome ptx_run(const struct ptx_launch *launch, struct ptx_counts *counts) {
  grid.launch = launch;
  grid.counts = (struct ptx_counts){0};
  grid.block_size = launch->threads[0] * launch->threads[1] * launch->threads[2];
  grid.shared_bytes = launch->kernel->module->static_shared_bytes + launch->shared_bytes;
  grid.shared = zeroed(grid.shared_bytes);
  forget_allocations();
  // The program's own rounding mode and traps do not reach a GPU.
  fenv_t environment;
  fegetenv(&environment);
  fesetenv(FE_DFL_ENV);
  enum ptx_outcome outcome = run_blocks();
  fesetenv(&environment);
  shadow_clear();
  free(grid.shared);
  *counts = grid.counts;
  return outcome;
}
