/* Runs pairs of functions, one with a loop directive and one without, on arrays that touch an
 * inaccessible page at one end, and compares all that they wrote. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct item {
  float weight;
  int key;
  short tag;
};

/* Each array has n elements, but padded has n+4, pairs and spaced 2n, table and triples 3n, and
 * wide 7n. */
struct data {
  const int *ints, *order, *absent;
  const unsigned char *bytes;
  const float *floats;
  const double *doubles, *pairs, *padded;
  const struct item *items;
  unsigned *words, *spaced, *table, *same, *counts, *wide;
  unsigned char *triples;
  short *shorts;
  double *reals;
  struct item *made;
  unsigned sum, mixed;
  int largest;
};

typedef void kernel(int n, int m, struct data *d);

enum { ARRAYS = 17, ARRAY_BYTES = 1 << 17 };

struct arena {
  char *pages;
  int used, at_start;
};

static void *take(struct arena *arena, size_t bytes) {
  if (!arena->pages) {
    arena->pages =
        mmap(0, (2 * ARRAYS + 1) * ARRAY_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < ARRAYS; i++)
      if (mprotect(arena->pages + (2 * i + 1) * ARRAY_BYTES, ARRAY_BYTES, PROT_READ | PROT_WRITE))
        abort();
  }
  char *start = arena->pages + (2 * arena->used++ + 1) * ARRAY_BYTES;
  return memset(arena->at_start ? start : start + ARRAY_BYTES - bytes, 0, bytes);
}

#define TAKE(type, count) ((type *)take(arena, sizeof(type) * (size_t)(count)))

static struct data fill(struct arena *arena, int n, int at_start) {
  arena->used = 0, arena->at_start = at_start;
  int *ints = TAKE(int, n), *order = TAKE(int, n);
  unsigned char *bytes = TAKE(unsigned char, n);
  float *floats = TAKE(float, n);
  double *doubles = TAKE(double, n), *pairs = TAKE(double, 2 * n);
  struct item *items = TAKE(struct item, n);
  srand((unsigned)n);
  for (int i = 0; i < n; i++) {
    int other = rand() % (i + 1);
    order[i] = order[other], order[other] = i;
    ints[i] = rand() % 13 - 4, bytes[i] = (unsigned char)rand();
    floats[i] = (float)(rand() % 64) / 8 - 2, doubles[i] = rand() % 1000 / 100.0 - 3;
    pairs[2 * i] = rand() % 7, pairs[2 * i + 1] = -i;
    items[i] = (struct item){(float)(rand() % 9), rand() % 100, (short)rand()};
  }
  struct data d = {.ints = ints,
                   .order = order,
                   .bytes = bytes,
                   .floats = floats,
                   .doubles = doubles,
                   .pairs = pairs,
                   .items = items,
                   .sum = 7,
                   .largest = -5};
  double *padded = TAKE(double, n + 4);
  for (int i = 0; i < n + 4; i++)
    padded[i] = rand() % 19;
  d.padded = padded;
  d.words = TAKE(unsigned, n), d.spaced = TAKE(unsigned, 2 * n), d.table = TAKE(unsigned, 3 * n);
  d.shorts = TAKE(short, n), d.reals = TAKE(double, n), d.made = TAKE(struct item, n);
  d.triples = TAKE(unsigned char, 3 * n), d.same = d.words, d.counts = TAKE(unsigned, n);
  d.wide = TAKE(unsigned, 7 * n);
  for (int i = 0; i < 7 * n; i++)
    d.wide[i] = (unsigned)rand();
  return d;
}

static const char *difference(const struct data *a, const struct data *b, int n) {
#define COMPARE(member, count) \
  for (int i = 0; i < (count); i++) \
    if (a->member != b->member && !(isnan((double)a->member) && isnan((double)b->member))) \
      return #member;
  COMPARE(words[i], n)
  COMPARE(counts[i], n)
  COMPARE(spaced[i], 2 * n)
  COMPARE(table[i], 3 * n)
  COMPARE(wide[i], 7 * n)
  COMPARE(triples[i], 3 * n)
  COMPARE(shorts[i], n)
  COMPARE(reals[i], n)
  COMPARE(made[i].weight, n)
  COMPARE(made[i].key, n)
  COMPARE(made[i].tag, n)
  COMPARE(sum, 1)
  COMPARE(mixed, 1)
  COMPARE(largest, 1)
  return NULL;
}

static void compare(const char *name, kernel *parallel, kernel *serial) {
  static const int counts[] = {0, 1, 3, 7, 16, 17, 31, 64, 67, 131, 259, 1021, 4099};
  static struct arena first, second;
  for (size_t run = 0; run < 2 * sizeof counts / sizeof *counts; run++) {
    int n = counts[run / 2], m = (int)run % 5;
    struct data got = fill(&first, n, run % 2), wanted = fill(&second, n, run % 2);
    serial(n, m, &wanted);
    /* If the program faults, its last line says where. */
    printf("%s, n = %d, m = %d\n", name, n, m);
    fflush(stdout);
    parallel(n, m, &got);
    if (difference(&got, &wanted, n)) {
      printf("%s differs\n", difference(&got, &wanted, n));
      exit(1);
    }
  }
}

/* Routines for the loops to call. */

static unsigned first_factor(unsigned x) {
  for (unsigned d = 2; d < 9; d++)
    for (unsigned e = 1; e < 3; e++)
      if (x % (d * e + 1) == 0)
        return d;
  return x >> 3;
}

static double clamp(double x, double low, double high) {
  if (x < low)
    return low;
  if (x > high)
    return high;
  return x;
}

static unsigned advance(unsigned *state) { return *state = *state * 1664525u + 1013904223u; }

static void rotate(unsigned *values, int count) {
  for (int i = 1; i < count; i++)
    values[i - 1] += values[i];
}

static struct item heavier(struct item a, struct item b) { return a.weight > b.weight ? a : b; }
