/* Remembers the verdicts on the last few lists of rows that were tested for overlap, since a time step mostly has the
 * same rows as the one before, and sorting them can take as long as the loop. */
#include "../core/entry_points.h"
#include "../core/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_VERDICTS = 16, LARGEST_KEPT_LIST = 4 << 20, NO_VERDICT = -1 };

struct verdict {
  int64_t answer;
  size_t bytes;
  void *list;
};

/* The most recently used comes first. */
static _Thread_local struct verdict verdicts[KEPT_VERDICTS];

static pthread_key_t verdicts_key;

static void release_verdicts(void *argument) {
  struct verdict *ending = argument;
  for (int i = 0; i < KEPT_VERDICTS; i++) {
    free(ending[i].list);
    ending[i] = (struct verdict){0};
  }
}

static void create_verdicts_key(void) { pthread_key_create(&verdicts_key, release_verdicts); }

static bool is_verdict_on(const struct verdict *verdict, const void *list, size_t bytes) {
  return verdict->list && verdict->bytes == bytes && memcmp(verdict->list, list, bytes) == 0;
}

static void start_verdict(struct verdict *verdict, const void *list, size_t bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_verdicts_key);
  pthread_setspecific(verdicts_key, verdicts);
  free(verdict->list);
  bool is_kept = bytes > 0 && bytes <= LARGEST_KEPT_LIST;
  *verdict = (struct verdict){NO_VERDICT, bytes, is_kept ? memcpy(allocate_aligned(bytes, 1), list, bytes) : NULL};
}

int64_t *rt_accgo1_verdict_on(const void *list, int64_t bytes) {
  int index = 0;
  while (index < KEPT_VERDICTS && !is_verdict_on(&verdicts[index], list, (size_t)bytes))
    index++;
  if (index == KEPT_VERDICTS)
    start_verdict(&verdicts[--index], list, (size_t)bytes);
  struct verdict found = verdicts[index];
  memmove(verdicts + 1, verdicts, (size_t)index * sizeof found);
  verdicts[0] = found;
  return &verdicts[0].answer;
}
