// Sections of each kind of array reach the device and come back (2.7.1).
// language: c
#include "check.h"
#include <stdlib.h>

enum { J = 5, I = 8 };

static double **new_rows(void) {
  double **rows = malloc(J * sizeof *rows);
  for (int j = J - 1; j >= 0; j--) {
    rows[j] = malloc((I + j) * sizeof **rows);
    FILL(i, I, rows[j], 10 * j + i);
  }
  return rows;
}

static void free_rows(double **rows) {
  for (int j = 0; j < J; j++)
    free(rows[j]);
  free(rows);
}

// Adds 100 to rows 1 to 3 of a, between two columns, and checks and restores every element.
#define CHECK_SECTION(section, a, from, to) \
  do { \
    ACC(parallel loop collapse(2) copy(section)) \
    for (int j = 1; j < 4; j++) \
      for (int i = from; i < to; i++) \
        a[j][i] += 100; \
    for (int j = 0; j < J; j++) { \
      CHECK_EACH(i, I, a[j][i], 10 * j + i + (j >= 1 && j < 4 && i >= from && i < to) * 100); \
      FILL(i, I, a[j], 10 * j + i); \
    } \
  } while (0)

static void contiguous_rows(void) {
  int n = I;
  double grid[J][I], (*rows)[I] = grid, (*variable)[n] = grid;
  for (int j = 0; j < J; j++)
    FILL(i, I, grid[j], 10 * j + i);
  CHECK_SECTION(grid[:][:], grid, 0, I);
  CHECK_SECTION(grid [1:3], grid, 0, I);
  CHECK_SECTION(rows [1:3] [0:n], rows, 0, I);
  CHECK_SECTION(variable [1:3][:], variable, 0, I);
}

static void rows_through_pointers(void) {
  double **table = new_rows(), *array[J], ***cube = &table;
  FILL(j, J, array, table[j]);
  struct {
    double **table, *array[J];
  } s = {table, {table[0], table[1], table[2], table[3], table[4]}}, *p = &s;
  CHECK_SECTION(table [0:J] [0:I], table, 0, I);
  CHECK_SECTION(table [1:3] [2:4], table, 2, 6);
  CHECK_SECTION(array[:] [0:I], array, 0, I);
  CHECK_SECTION(array [1:3] [5:1], array, 5, 6);
  CHECK_SECTION(cube [0:1] [1:3] [1:6], cube[0], 1, 7);
  CHECK_SECTION(s.table [1:3] [2:4], s.table, 2, 6);
  CHECK_SECTION(p->array [1:3] [0:I], p->array, 0, I);
  CHECK(s.table == table);
  CHECK_EACH(j, J, table[j] == array[j] && s.array[j] == array[j], 1);
  free_rows(table);
}

static void rows_of_one_block(void) {
  double block[J][I], *rows[J];
  for (int j = 0; j < J; j++) {
    rows[j] = block[j];
    FILL(i, I, block[j], 10 * j + i);
  }
  CHECK_SECTION(rows [0:J] [0:I], rows, 0, I);
#pragma acc data copy(block)
#pragma acc serial copyin(rows[0:J][0:I])
  rows[2][3] = block[1][1];
  CHECK_EQ(block[2][3], 11);
}

static void bounds(void) {
  int a[10] = {0}, *middle = a + 5, yes = 1;
  unsigned char three = 3;
#pragma acc serial copy(a[:2])
  a[1] = 1;
#pragma acc serial copy(a[8:])
  a[9] = 9;
#pragma acc serial copy(a[three])
  a[3] = 3;
#pragma acc serial copy(middle[-3:three])
  middle[-3] = 2, middle[-1] = 4;
#pragma acc serial copy(a[yes ? 5 : 0:yes ? sizeof(short[2]) : 0])
  a[5] = 5, a[6] = 6, a[7] = 7, a[8] = 8;
  CHECK_EACH(i, 10, a[i], i);
}

static void part_of_one_row(void) {
  int grid[J][I] = {{0}};
#pragma acc serial copy(grid[2][3:2])
  grid[2][4] = 1;
#pragma acc serial copy(grid[3:1][1:2])
  grid[3][1] = 2;
  CHECK(grid[2][4] == 1 && grid[3][1] == 2);
}

static void lower_bound_seen_from_an_inner_construct(void) {
  int *p = calloc(100, sizeof *p);
#pragma acc data copy(p[60:10])
#pragma acc parallel loop
  for (int i = 60; i < 70; i++)
    p[i] = i;
#pragma acc enter data copyin(p[20:10])
#pragma acc serial
  p[25] = 1;
#pragma acc exit data copyout(p[20:10])
  CHECK(p[69] == 69 && p[25] == 1);
  free(p);
}

static void bounds_are_fixed_on_entry(void) {
  int a[4] = {0}, b[4] = {0}, *p = a, n = 4;
#pragma acc data copy(p[0:n])
  {
#pragma acc serial
    p[3] = 7;
    p = b, n = 1;
  }
  CHECK(a[3] == 7 && b[3] == 0 && p == b && n == 1);
}

static void empty_and_null(void) {
  int *null = NULL, a[2] = {1, 2}, none = 0, seen = 0;
#pragma acc data copy(null[0:none], a[1:none])
#pragma acc serial present(null[0:none]) copy(seen)
  seen = null == NULL;
  CHECK_EQ(seen, 1);
  CHECK_EQ(a[1], 2);
}

static void fill_parameter(int grid[J][I]) {
#pragma acc parallel loop copyout(grid[0:J][0:I])
  for (int j = 0; j < J; j++)
    for (int i = 0; i < I; i++)
      grid[j][i] = j;
}

static void array_parameter(void) {
  int grid[J][I];
  fill_parameter(grid);
  CHECK_EACH(j, J, grid[j][I - 1], j);
}

int main(void) {
  contiguous_rows();
  rows_through_pointers();
  rows_of_one_block();
  bounds();
  part_of_one_row();
  lower_bound_seen_from_an_inner_construct();
  bounds_are_fixed_on_entry();
  empty_and_null();
  array_parameter();
  return check_status();
}
