/* Tallies, in which each thread of a launch collects its atomic additions to one array. The compiler does not know the
 * array's bounds. So a thread's copy starts around the first address that it is asked for, and grows towards later ones
 * for as long as that is likely to pay. What lies beyond is updated atomically. */
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/thread.h"
#include "pool.h"
#include "wide_exchange.h"

#include <stdlib.h>
#include <string.h>

enum {
  /* Copies start and end on multiples of this, and are merged in pieces of this size. */
  TALLY_PAGE = 1024,
  /* A launch with fewer additions than this has no copies. */
  FEWEST_TALLIED = 2048,
  /* A copy may have this many elements for each addition that its thread is expected to make. */
  ELEMENTS_PER_ADDITION = 2,
  /* Twice this is still small enough for malloc to keep between launches. */
  MOST_TALLY_BYTES = 15 << 20,
};

struct thread_tally {
  struct accgo_tally view;
  struct thread_tally *next;
  const struct launch_tally *whole;
  const void *thread;
  char *memory; /* null until the first addition */
};

struct launch_tally {
  int64_t kind;
  size_t element_bytes, most_bytes;
  pthread_mutex_t lock;
  struct thread_tally *threads;
};

void *rt_accgo1_tally_begin(int64_t kind, int64_t additions) {
  struct launch_tally *tally = allocate_record(sizeof *tally);
  tally->kind = kind;
  tally->element_bytes = kind == ACCGO_TALLY_INT32 || kind == ACCGO_TALLY_FLOAT ? 4 : 8;
  if (additions >= FEWEST_TALLIED) {
    size_t bytes = (size_t)(additions / pool_size()) * ELEMENTS_PER_ADDITION * tally->element_bytes;
    tally->most_bytes = MINIMUM(bytes, MOST_TALLY_BYTES) & -(size_t)TALLY_PAGE;
  }
  pthread_mutex_init(&tally->lock, NULL);
  return tally;
}

struct accgo_tally *rt_accgo1_tally_of_thread(void *handle) {
  struct launch_tally *tally = handle;
  pthread_mutex_lock(&tally->lock);
  struct thread_tally *own = tally->threads;
  while (own && own->thread != &this_thread)
    own = own->next;
  if (!own) {
    own = allocate_aligned(sizeof *own, FALSE_SHARING_RANGE);
    *own = (struct thread_tally){.next = tally->threads, .whole = tally, .thread = &this_thread};
    tally->threads = own;
  }
  pthread_mutex_unlock(&tally->lock);
  return &own->view;
}

static char *copy_of(const struct accgo_tally *view, uintptr_t address) {
  return (char *)(address + (uintptr_t)view->distance);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* A sum of floating-point numbers starts at -0, the one value that adding to changes nothing. */
#define DEFINE_SUMS(name, type, bits_type, nothing)                                                                    \
  static void clear_##name(char *sums, size_t bytes) {                                                                 \
    for (size_t i = 0; i < bytes / sizeof(type); i++)                                                                  \
      ((type *)sums)[i] = nothing;                                                                                     \
  }                                                                                                                    \
  static void combine_##name(char *restrict sums, const char *restrict others) {                                       \
    for (size_t i = 0; i < TALLY_PAGE / sizeof(type); i++)                                                             \
      ((type *)sums)[i] += ((const type *)others)[i];                                                                  \
  }                                                                                                                    \
  static bool has_sum_##name(const char *sum) {                                                                        \
    const union {                                                                                                      \
      type value;                                                                                                      \
      bits_type bits;                                                                                                  \
    } none = {nothing};                                                                                                \
    return memcmp(sum, &none.bits, sizeof none.bits) != 0;                                                             \
  }                                                                                                                    \
  static void deliver_##name(char *targets, const char *sums, size_t bytes) {                                          \
    for (size_t at = 0; at < bytes; at += sizeof(type))                                                                \
      if (has_sum_##name(sums + at))                                                                                   \
        __atomic_fetch_add((type *)(targets + at), *(const type *)(sums + at), __ATOMIC_RELAXED);                      \
  }                                                                                                                    \
  static void deliver_page_##name(char *targets, const char *sums) {                                                   \
    typedef type block __attribute__((vector_size(sizeof(wide_word)), aligned(sizeof(type))));                         \
    for (size_t at = 0; at < TALLY_PAGE; at += sizeof(block)) {                                                        \
      bool is_full = true;                                                                                             \
      for (size_t part = 0; part < sizeof(block); part += sizeof(type))                                                \
        is_full &= has_sum_##name(sums + at + part);                                                                   \
      wide_word old = is_full ? wide_load(targets + at) : (wide_word){0};                                              \
      if (!is_full || !wide_exchange(targets + at, old, (wide_word)((block)old + *(const block *)(sums + at))))        \
        deliver_##name(targets + at, sums + at, sizeof(block));                                                        \
    }                                                                                                                  \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SUMS(int32, uint32_t, uint32_t, 0)
DEFINE_SUMS(int64, uint64_t, uint64_t, 0)
DEFINE_SUMS(float, float, uint32_t, -0.0F)
DEFINE_SUMS(double, double, uint64_t, -0.0)

static const struct sums {
  void (*clear)(char *sums, size_t bytes);
  void (*combine)(char *sums, const char *others);
  /* Adds sums to the array, atomically since other launches may update it too. It touches no other elements. */
  void (*deliver)(char *targets, const char *sums, size_t bytes);
  /* Does the same for a page, with one exchange for each 16 bytes whose elements all have sums. */
  void (*deliver_page)(char *targets, const char *sums);
} sums_of_kind[] = {
    [ACCGO_TALLY_INT32] = {clear_int32, combine_int32, deliver_int32, deliver_page_int32},
    [ACCGO_TALLY_INT64] = {clear_int64, combine_int64, deliver_int64, deliver_page_int64},
    [ACCGO_TALLY_FLOAT] = {clear_float, combine_float, deliver_float, deliver_page_float},
    [ACCGO_TALLY_DOUBLE] = {clear_double, combine_double, deliver_double, deliver_page_double},
};

/* The memory has room to grow either way from the first page, and only what is used of it is ever touched. */
static void start_copy(struct thread_tally *own, uintptr_t page) {
  size_t most = own->whole->most_bytes;
  own->memory = malloc(2 * most);
  own->view = (struct accgo_tally){(int64_t)page, 0, (int64_t)((uintptr_t)own->memory + most - page)};
}

void rt_accgo1_tally_extend(struct accgo_tally *view, const void *address) {
  struct thread_tally *own = (struct thread_tally *)view;
  const struct launch_tally *tally = own->whole;
  uintptr_t page = (uintptr_t)address & -(uintptr_t)TALLY_PAGE;
  if (!own->memory && tally->most_bytes > 0)
    start_copy(own, page);
  uintptr_t old_start = (uintptr_t)view->start, old_end = old_start + (uintptr_t)view->bytes;
  uintptr_t start = MINIMUM(old_start, page), end = MAXIMUM(old_end, page + TALLY_PAGE);
  if (!own->memory || end - start > tally->most_bytes)
    return;
  sums_of_kind[tally->kind].clear(copy_of(view, start), old_start - start);
  sums_of_kind[tally->kind].clear(copy_of(view, old_end), end - old_end);
  view->start = (int64_t)start;
  view->bytes = (int64_t)(end - start);
}

void rt_accgo1_tally_settle(struct accgo_tally *view, const void *address, int64_t size) {
  const struct launch_tally *tally = ((struct thread_tally *)view)->whole;
  uintptr_t start = (uintptr_t)address & -tally->element_bytes;
  size_t bytes = MAXIMUM((size_t)size, tally->element_bytes);
  sums_of_kind[tally->kind].deliver((char *)start, copy_of(view, start), bytes);
  sums_of_kind[tally->kind].clear(copy_of(view, start), bytes);
}

static bool has_page(const struct thread_tally *own, uintptr_t page) {
  return page - (uintptr_t)own->view.start < (uintptr_t)own->view.bytes;
}

/* The first copy that has a page collects the others', and delivers the total. */
static void merge_page(const struct launch_tally *tally, const struct thread_tally *own, uintptr_t page) {
  for (const struct thread_tally *earlier = tally->threads; earlier != own; earlier = earlier->next)
    if (has_page(earlier, page))
      return;
  const struct sums *sums = &sums_of_kind[tally->kind];
  for (const struct thread_tally *later = own->next; later; later = later->next)
    if (has_page(later, page))
      sums->combine(copy_of(&own->view, page), copy_of(&later->view, page));
  if (has_wide_exchange())
    sums->deliver_page((char *)page, copy_of(&own->view, page));
  else
    sums->deliver((char *)page, copy_of(&own->view, page), TALLY_PAGE);
}

enum { MERGING_GANGS = 64 };

/* Each gang takes the same part of every copy. */
static void merge_tallies(void *handle, int64_t first, int64_t end) {
  const struct launch_tally *tally = handle;
  for (const struct thread_tally *own = tally->threads; own; own = own->next) {
    int64_t pages = own->view.bytes / TALLY_PAGE;
    for (int64_t i = pages * first / MERGING_GANGS; i < pages * end / MERGING_GANGS; i++)
      merge_page(tally, own, (uintptr_t)(own->view.start + i * TALLY_PAGE));
  }
}

void rt_accgo1_tally_end(void *handle) {
  enum { FEW_PAGES = 8 };
  struct launch_tally *tally = handle;
  int64_t bytes = 0;
  for (const struct thread_tally *own = tally->threads; own; own = own->next)
    bytes += own->view.bytes;
  /* The profile shows the program's own gangs. */
  struct launch_shape shape = this_thread.shape;
  if (bytes / TALLY_PAGE > FEW_PAGES)
    rt_accgo1_run_gangs(merge_tallies, tally, MERGING_GANGS);
  else
    merge_tallies(tally, 0, MERGING_GANGS);
  this_thread.shape = shape;
  while (tally->threads) {
    struct thread_tally *own = tally->threads;
    tally->threads = own->next;
    free(own->memory);
    free(own);
  }
  pthread_mutex_destroy(&tally->lock);
  free(tally);
}
