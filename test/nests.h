/* Runs random loop nests beside their serial twins, on pointers that may overlap. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A subscript of a flat pointer stays within REACH of it. */
enum { SIDE = 64, MARGIN = 8, REACH = 4096, POOL = 8 * REACH };

struct view {
  unsigned *data;
  int length;
};

struct scalars {
  unsigned sum, last, carried;
  int largest, i, j;
};

struct operands {
  unsigned *a, *b, *c, **rows, **others;
  struct view *view;
  int n, m, ld, shift;
};

static unsigned pool[POOL], grid[SIDE][SIDE], *tables[2][SIDE];
static int order[SIDE];
static struct view view;

static inline int at(int row, int column, int width) { return row * width + column; }
static inline unsigned blend(unsigned x, unsigned y) { return x * 31 + y; }
static inline void bump(unsigned *p, unsigned by) { *p += by; }

typedef void nest(struct operands, struct scalars *);

static unsigned next_random(unsigned *state, unsigned limit) {
  *state = *state * 1664525 + 1013904223;
  return (*state >> 12) % limit;
}

/* Half of the layouts keep everything apart. */
static struct operands lay_out(unsigned seed) {
  unsigned state = seed;
  int apart = seed % 2, sizes[] = {0, 1, 2, 5, 17, 18, 20};
  struct operands o = {.rows = tables[0] + MARGIN, .others = tables[1] + MARGIN, .view = &view};
  o.n = sizes[next_random(&state, 7)], o.m = sizes[2 + next_random(&state, 5)];
  o.ld = next_random(&state, 3) ? 24 : (int)next_random(&state, 22);
  o.shift = next_random(&state, 2) ? 21 : (int)next_random(&state, 7) - 3;
  o.a = pool + REACH;
  o.b = o.a + (apart ? REACH : (int)next_random(&state, 60) - 30);
  o.c = o.a + (apart || next_random(&state, 2) ? 2 * REACH : 0);
  view = (struct view){apart || next_random(&state, 2) ? o.a + 3 * REACH : o.b + 1, o.n};
  int pitch = apart || next_random(&state, 2) ? SIDE : (int)next_random(&state, 20);
  for (int i = 0; i < SIDE; i++) {
    tables[0][i] = pool + 5 * REACH + i * 37 % SIDE * pitch;
    tables[1][i] = apart || i % 5 ? pool + 6 * REACH + MARGIN + i * SIDE : tables[0][i / 2];
    order[i] = (int)next_random(&state, 20);
    for (int j = 0; j < SIDE; j++)
      grid[i][j] = next_random(&state, 1000);
  }
  for (int i = 0; i < POOL; i++)
    pool[i] = next_random(&state, 1000);
  return o;
}

static void run_mapped(nest *parallel, struct operands o, struct scalars *s) {
#pragma acc data copy(pool) copyin(view, tables)
  {
#pragma acc enter data attach(view.data)
    for (int i = 0; i < 2 * SIDE; i++) {
#pragma acc enter data attach(tables[i / SIDE][i % SIDE])
    }
    parallel(o, s);
  }
}

/* A nest that needs no mapping leaves the compiler to work out what to copy. */
static void compare(const char *name, nest *parallel, nest *serial, int needs_mapping) {
  static unsigned wanted_pool[POOL], wanted_grid[SIDE][SIDE];
  for (unsigned seed = 0; seed < 24; seed++) {
    struct scalars wanted = {1, 2, 3, 4, 5, 6}, got = wanted;
    serial(lay_out(seed), &wanted);
    memcpy(wanted_pool, pool, sizeof pool);
    memcpy(wanted_grid, grid, sizeof grid);
    if (needs_mapping || seed % 4 < 2)
      run_mapped(parallel, lay_out(seed), &got);
    else
      parallel(lay_out(seed), &got);
    if (memcmp(pool, wanted_pool, sizeof pool) != 0 ||
        memcmp(grid, wanted_grid, sizeof grid) != 0 || memcmp(&got, &wanted, sizeof got) != 0) {
      printf("%s differs from its serial twin in layout %u\n", name, seed);
      exit(EXIT_FAILURE);
    }
  }
}
