// firstprivate on each shape of variable. With more gangs than threads, a copy that is reused
// without being refilled shows.
// also: -O1 -fsanitize=address
// env: ACC_NUM_CORES=2
#include "check.h"
#include "shapes.h"
#include <complex.h>

enum { GANGS = 50 };

#define CHECK_FIRSTPRIVATE(variable, first, last) \
  do { \
    int good = 0; \
    double complex old_first = first, old_last = last; \
    ACC(parallel num_gangs(GANGS) firstprivate(variable) reduction(+ : good)) \
    { \
      good += first == old_first && last == old_last; \
      first = -1, last = -1; \
    } \
    CHECK_EQ(good, GANGS); \
    CHECK(first == old_first && last == old_last); \
  } while (0)

static void scalars(void) {
  short s = 3;
  WIDEST l = 0.5;
  float complex z = 2 + I;
  CHECK_FIRSTPRIVATE(s, s, s);
  CHECK_FIRSTPRIVATE(l, l, l);
  CHECK_FIRSTPRIVATE(z, z, z);
}

static void arrays(void) {
  int n = 4, a[10], grid[4][5], vla[n][n + 1];
  FILL(i, 10, a, i + 1);
  for (int j = 0; j < 4; j++) {
    FILL(i, 5, grid[j], 10 * j + i + 1);
    FILL(i, 5, vla[j], 20 * j + i + 1);
  }
  CHECK_FIRSTPRIVATE(a, a[0], a[9]);
  CHECK_FIRSTPRIVATE(a[n], a[4], a[4]);
  CHECK_FIRSTPRIVATE(a [3:n], a[3], a[6]);
  CHECK_FIRSTPRIVATE(a [7:], a[7], a[9]);
  CHECK_FIRSTPRIVATE(grid, grid[0][0], grid[3][4]);
  CHECK_FIRSTPRIVATE(grid [1:2] [0:5], grid[1][0], grid[2][4]);
  CHECK_FIRSTPRIVATE(grid [1:2] [2:2], grid[1][2], grid[2][3]);
  CHECK_FIRSTPRIVATE(vla, vla[0][0], vla[3][4]);
  CHECK_FIRSTPRIVATE(vla [2:2], vla[2][0], vla[3][4]);
}

static void pointers(void) {
  int **table = new_table(4, 8), *p = table[3], *rows[2] = {table[1], table[2]}, ***cube = &table;
  int *middle = p + 4;
  CHECK_FIRSTPRIVATE(p [0:8], p[0], p[7]);
  CHECK_FIRSTPRIVATE(p [5:3], p[5], p[7]);
  CHECK_FIRSTPRIVATE(middle [-3:5], middle[-3], middle[1]);
  CHECK_FIRSTPRIVATE(table [0:4] [0:8], table[0][0], table[3][7]);
  CHECK_FIRSTPRIVATE(table [1:2] [3:4], table[1][3], table[2][6]);
  CHECK_FIRSTPRIVATE(rows [0:2] [2:2], rows[0][2], rows[1][3]);
  CHECK_FIRSTPRIVATE(cube [0:1] [1:3] [2:5], cube[0][1][2], cube[0][3][6]);
  free_table(table, 4);
}

static void structs(void) {
  int row[4] = {6, 7, 8, 9};
  struct {
    int x, a[4], *p;
  } s = {1, {2, 3, 4, 5}, row}, list[2] = {s, s}, *q = &s;
  CHECK_FIRSTPRIVATE(s, s.x, s.a[3]);
  CHECK_FIRSTPRIVATE(list [1:1], list[1].x, list[1].a[3]);
  CHECK_FIRSTPRIVATE(s.x, s.x, s.x);
  CHECK_FIRSTPRIVATE(s.a [1:2], s.a[1], s.a[2]);
  CHECK_FIRSTPRIVATE(s.p [1:3], s.p[1], s.p[3]);
  CHECK_FIRSTPRIVATE(q [0:1], q->x, q->a[3]);
}

static void implicit_scalar(void) {
  int n = 5, sum = 0;
#pragma acc parallel num_gangs(GANGS) reduction(+:sum)
  sum += n++;
  CHECK_EQ(sum, 5 * GANGS);
}

static void empty_sections(void) {
  int **table = new_table(2, 1), *p = NULL, none = 0, gangs = 0;
#pragma acc parallel num_gangs(GANGS) firstprivate(p[0:none], table[0:2][0:none]) reduction(+:gangs)
  gangs += none ? p[0] + table[0][0] : 1;
  CHECK_EQ(gangs, GANGS);
  free_table(table, 2);
}

static void constant_array(void) {
  static const int primes[] = {2, 3, 5};
  int product = 1;
#pragma acc serial loop firstprivate(primes) reduction(*:product)
  for (int i = 0; i < 3; i++)
    product *= primes[i];
  CHECK_EQ(product, 30);
}

int main(void) {
  scalars();
  arrays();
  pointers();
  structs();
  implicit_scalar();
  empty_sections();
  constant_array();
  return check_status();
}
