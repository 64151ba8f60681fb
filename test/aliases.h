/* Runs random regions beside their serial twins, with pointers aimed at whatever C lets them reach:
 * scalars, members, loop bounds, the next row, and memory of another type. */
#include <limits.h>
#include <math.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No bound or counter goes above MOST, and a subscript stays within REACH of its pointer. */
enum { MOST = 40, SIDE = MOST + 8, REACH = 2048, POOL = 6 * REACH, LAYOUTS = 48 };

#ifdef NO_STRICT_ALIASING
typedef unsigned any_word;
#else
typedef unsigned __attribute__((may_alias)) any_word;
#endif

struct box {
  int length;
  unsigned weight;
};

/* The addresses of the locals of a region's function. */
struct locals {
  int *n, *i;
  unsigned *sum, *last;
  float *level;
};

/* What a region's function is given. Each pointer has a target that the layout chose. */
struct aims {
  unsigned *a, *b, *word;
  int *bound, back; /* bound[back] is the target */
  const int *peek;
  unsigned char *bytes;
  any_word *any;
  struct box *box, *other;
  double *wide;
  float *narrow;
  int m, shift, dividend, divisor, once;
};

struct results {
  int n, i, limit, depth;
  unsigned sum, last, total;
  float level, peak, product;
};

int limit;
unsigned total;
static int depth;
static unsigned *restrict fenced;
static unsigned *pool, grid[SIDE][SIDE];
static float readings[SIDE], factors[SIDE];
static double *convertible;
static struct box boxes[2];
static struct {
  int bound;
  unsigned word;
} spare;

static inline void put_next(unsigned *restrict to, const unsigned *restrict from) {
  to++;
  *to = *from * 3 + 1;
}

static inline void set(int *to, int at, unsigned value) { to[at] = (int)(value % MOST); }
static inline void resize(struct box *box, unsigned value) { box->length = (int)(value % MOST); }
static inline void add_to_total(unsigned value) { total += value; }

static unsigned random_state;
static int locals_are_present;

static int below(int end) {
  random_state = random_state * 1664525 + 1013904223;
  return (int)((random_state >> 12) % (unsigned)end);
}

static int some_size(void) { return (int[]){0, 1, 5, 19, 33, 39, 39}[below(7)]; }

/* In half of the layouts a pointer mostly keeps to itself, so that the fast versions run too. */
static void *one_of(int is_wild, int count, void *const *targets) {
  return targets[below(is_wild ? 3 : 16) < 2 ? below(count) : 0];
}

// C++ has its own, in as_cxx/prelude.h.
#ifndef ANY_POINTER
#define ANY_POINTER(pointer) (pointer)
#endif
#define ONE_OF(...) \
  ANY_POINTER(one_of(layout % 2, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *), \
                     (void *[]){__VA_ARGS__}))

static void fill_memory(unsigned layout) {
  for (int i = 0; i < POOL; i++)
    pool[i] = (unsigned)below(1000);
  for (int i = 0; i < SIDE; i++) {
    for (int j = 0; j < SIDE; j++)
      grid[i][j] = (unsigned)below(1000);
    fenced[i] = (unsigned)below(1000);
    convertible[i] = below(1000);
    readings[i] = layout % 3 == 0 && below(12) == 0 ? NAN : (float)(below(9) - 6);
    if (readings[i] == 0 && below(2))
      readings[i] = -0.0F;
    /* In order their product stays in range, and in another order it may not. */
    factors[i] = i % 2 ? 0x1p-100F : 0x1p100F;
  }
  limit = some_size(), depth = some_size(), total = 7;
  boxes[0] = (struct box){some_size(), 3}, boxes[1] = (struct box){some_size(), 5};
  spare.bound = 9, spare.word = 11;
}

/* Once a scalar is present, the host's copy is spoiled so that any use of it shows. */
static void move_scalar(void *scalar, size_t size, int is_entering) {
  if (!is_entering)
    acc_copyout(scalar, size);
  else if (acc_copyin(scalar, size) != scalar)
    memset(scalar, 0, size);
}

static void move_data(struct locals locals, int is_entering) {
  struct {
    void *start;
    size_t size;
  } parts[] = {{pool, sizeof(unsigned[POOL])},
               {convertible, sizeof(double[SIDE])},
               {fenced, sizeof(unsigned[SIDE])},
               {grid, sizeof grid},
               {factors, sizeof factors},
               {boxes, sizeof boxes},
               {&spare, sizeof spare}};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    if (is_entering)
      acc_copyin(parts[i].start, parts[i].size);
    else
      acc_copyout(parts[i].start, parts[i].size);
  void *scalars[] = {locals.n,     locals.i, locals.sum, locals.last,
                     locals.level, &limit,   &depth,     &total};
  for (size_t i = 0; locals_are_present && i < sizeof scalars / sizeof *scalars; i++)
    if (scalars[i])
      move_scalar(scalars[i], sizeof(int), is_entering);
}

/* A local whose address the function keeps to itself is null in locals. */
static struct aims aim(unsigned layout, struct locals locals) {
  struct aims o = {.m = some_size(), .shift = below(5) - 2, .once = 1, .box = &boxes[0]};
  o.divisor = (int[]){-1, -1, 0, 7}[below(4)];
  o.dividend = o.divisor < 0 && below(2) ? INT_MIN : 50;
  o.a = pool + REACH;
  o.b = ONE_OF(o.a + 2 * REACH, o.a + below(7) - 3, o.a + below(90));
  o.other = ONE_OF(&boxes[1], &boxes[0]);
  o.wide = convertible;
  o.narrow = ONE_OF(factors, convertible, convertible);

  /* A pointer can lead to a scalar on a device only if that is present. */
  locals_are_present = layout % 4 != 0;
  void *unused = &spare.bound, *unused_word = &spare.word;
#define IF_THERE(scalar, otherwise) \
  (locals_are_present && (scalar) ? (void *)(scalar) : (otherwise))
  void *n = IF_THERE(locals.n, unused), *sum = IF_THERE(locals.sum, unused_word);
  void *last = IF_THERE(locals.last, unused_word), *global = IF_THERE(&limit, unused);
  o.bound = ONE_OF(unused, n, global, IF_THERE(&depth, unused), &boxes[0].length);
  o.back = o.bound == &boxes[0].length ? -below(2) : 0;
  o.bound -= o.back;
  o.peek = ONE_OF(unused, n, IF_THERE(locals.i, unused), global);
  o.word = ONE_OF(unused_word, sum, last, IF_THERE(&total, unused_word), &boxes[0].weight, o.a + 5);
  o.bytes = ONE_OF(unused_word, sum, last, n, global, &boxes[0].length, o.a + 3);
  o.any = ONE_OF(unused_word, IF_THERE(locals.level, unused_word), sum);
  return o;
}

/* derived is made from fenced, so that the two may be used together. */
typedef void region(unsigned layout, unsigned *derived, int is_twin, struct results *);

struct outcome {
  struct results results;
  unsigned pool[POOL], grid[SIDE][SIDE], fenced[SIDE], spare[2];
  float factors[SIDE];
  double convertible[SIDE];
  struct box boxes[2];
};

static float without_payload(float x) { return isnan(x) ? NAN : x; }

static void run(region *code, unsigned layout, int is_twin, struct outcome *outcome) {
  random_state = layout * 7919 + 1;
  fill_memory(layout);
  struct results *r = &outcome->results;
  *r = (struct results){some_size(), 4, 0, 0, 1, 2, 0, layout % 15 ? -9 : NAN, -9, 1};
  code(layout, fenced + below(3), is_twin, r);
  r->limit = limit, r->depth = depth, r->total = total;
  r->level = without_payload(r->level), r->peak = without_payload(r->peak);
  memcpy(outcome->pool, pool, sizeof outcome->pool);
  memcpy(outcome->grid, grid, sizeof grid);
  memcpy(outcome->fenced, fenced, sizeof outcome->fenced);
  memcpy(outcome->spare, &spare, sizeof spare);
  memcpy(outcome->factors, factors, sizeof factors);
  memcpy(outcome->convertible, convertible, sizeof outcome->convertible);
  memcpy(outcome->boxes, boxes, sizeof boxes);
}

static void compare(const char *name, region *parallel, region *serial) {
  static struct outcome wanted, got;
  if (!pool) {
    pool = malloc(sizeof(unsigned[POOL])), convertible = malloc(sizeof(double[SIDE]));
    fenced = malloc(sizeof(unsigned[SIDE]));
  }
  for (unsigned layout = 0; layout < LAYOUTS; layout++) {
    run(serial, layout, 1, &wanted);
    run(parallel, layout, 0, &got);
    for (size_t at = 0; at < sizeof got; at++)
      if (((char *)&got)[at] != ((char *)&wanted)[at]) {
        printf("%s differs from its serial twin in layout %u, at byte %zu\n", name, layout, at);
        exit(EXIT_FAILURE);
      }
  }
}
