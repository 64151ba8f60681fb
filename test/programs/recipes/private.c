// private on each shape of variable: every copy is separate, and the original is untouched.
// also: -O1 -fsanitize=address
#include "check.h"
#include "shapes.h"
#include <complex.h>
#include <stdint.h>

enum { GANGS = 50 };

// Writes two elements of the copy and reads them back, on a construct and at each loop level.
#define CHECK_PRIVATE(variable, first, last) \
  do { \
    int good = 0; \
    WIDEST complex old_first = first, old_last = last; \
    ACC(parallel num_gangs(GANGS) private(variable) reduction(+ : good)) \
    { \
      first = 1, last = 1; \
      good += first == 1 && last == 1; \
    } \
    ACC(parallel loop gang private(variable) reduction(+ : good)) \
    for (int i = 0; i < GANGS; i++) { \
      first = i, last = i; \
      ACC(loop vector private(variable)) \
      for (int j = 0; j < 3; j++) \
        first = -1, last = -1; \
      good += first == i && last == i; \
    } \
    CHECK_EQ(good, 2 * GANGS); \
    CHECK(first == old_first && last == old_last); \
  } while (0)

static void scalars(void) {
  char c = 'c';
  WIDEST l = 0.5;
  double complex z = I;
  CHECK_PRIVATE(c, c, c);
  CHECK_PRIVATE(l, l, l);
  CHECK_PRIVATE(z, z, z);
}

static void arrays(void) {
  int n = 9, a[10] = {7}, grid[4][5] = {{7}}, vla[n][n + 1];
  vla[0][0] = vla[8][9] = vla[3][0] = vla[4][9] = 7;
  CHECK_PRIVATE(a, a[0], a[9]);
  CHECK_PRIVATE(a[n], a[9], a[9]);
  CHECK_PRIVATE(a [3:4], a[3], a[6]);
  CHECK_PRIVATE(grid, grid[0][0], grid[3][4]);
  CHECK_PRIVATE(grid [1:2] [2:3], grid[1][2], grid[2][4]);
  CHECK_PRIVATE(vla, vla[0][0], vla[8][9]);
  CHECK_PRIVATE(vla [3:2] [0:n + 1], vla[3][0], vla[4][9]);
}

static void pointers(void) {
  int **table = new_table(4, 8), *p = table[0], *rows[2] = {table[1], table[2]};
  CHECK_PRIVATE(p [0:8], p[0], p[7]);
  CHECK_PRIVATE(p [5:3], p[5], p[7]);
  CHECK_PRIVATE(table [0:4] [0:8], table[0][0], table[3][7]);
  CHECK_PRIVATE(table [1:2] [3:4], table[1][3], table[2][6]);
  CHECK_PRIVATE(rows [0:2] [2:2], rows[0][2], rows[1][3]);
  free_table(table, 4);
}

static void structs(void) {
  int row[4] = {0};
  struct {
    int x, a[4], *p;
  } s = {1, {2}, row}, list[3] = {{0}}, *q = &s;
  CHECK_PRIVATE(s, s.x, s.a[3]);
  CHECK_PRIVATE(list [1:2], list[1].x, list[2].a[3]);
  CHECK_PRIVATE(s.x, s.x, s.x);
  CHECK_PRIVATE(s.a [1:2], s.a[1], s.a[2]);
  CHECK_PRIVATE(s.p [1:3], s.p[1], s.p[3]);
  CHECK_PRIVATE(q->a, q->a[0], q->a[3]);
}

static void other_members_stay_shared(void) {
  struct {
    int scratch, out[GANGS];
  } s = {-1, {0}};
#pragma acc parallel loop private(s.scratch)
  for (int i = 0; i < GANGS; i++) {
    s.scratch = i;
    s.out[i] = s.scratch;
  }
  CHECK_EQ(s.scratch, -1);
  CHECK_EACH(i, GANGS, s.out[i], i);
}

static void the_pointer_itself(void) {
  int out[GANGS], *p = NULL;
#pragma acc parallel loop private(p)
  for (int i = 0; i < GANGS; i++) {
    p = &out[i];
    *p = i;
  }
  CHECK(p == NULL);
  CHECK_EACH(i, GANGS, out[i], i);
}

static void empty_sections(void) {
  int **table = NULL, *p = NULL, none = 0, gangs = 0;
#pragma acc parallel num_gangs(GANGS) private(p[0:none], table[0:none][0:4]) reduction(+:gangs)
  gangs += none ? p[0] + table[0][0] : 1;
#pragma acc parallel num_gangs(GANGS) private(table[2:3][0:none]) reduction(+:gangs)
  gangs += none ? table[2][0] : 1;
  CHECK_EQ(gangs, 2 * GANGS);
}

static void bounds_that_vary_in_the_region(void) {
  int *p = NULL, out[GANGS];
#pragma acc parallel loop gang
  for (int i = 0; i < GANGS; i++) {
    int sum = 0;
#pragma acc loop worker private(p[i:i + 1]) reduction(+:sum)
    for (int j = 0; j < 2; j++) {
      for (int k = i; k <= 2 * i; k++)
        p[k] = k;
      sum += p[i] + p[2 * i];
    }
    out[i] = sum;
  }
  CHECK_EACH(i, GANGS, out[i], 6 * i);
}

static void alignment(void) {
  struct {
    _Alignas(256) char c;
  } wide, several[300];
  int misplaced = 0;
#pragma acc parallel num_gangs(4) private(wide, several) reduction(+:misplaced)
  {
    volatile uintptr_t address = (uintptr_t)&wide | (uintptr_t)several;
    misplaced += address % 256;
  }
  CHECK_EQ(misplaced, 0);
}

int main(void) {
  scalars();
  arrays();
  pointers();
  structs();
  other_members_stay_shared();
  the_pointer_itself();
  empty_sections();
  bounds_that_vary_in_the_region();
  alignment();
  return check_status();
}
