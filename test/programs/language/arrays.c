// Pointers, arrays and variable-length arrays in a region.
// flags: -Wno-sizeof-array-decay -Wno-pointer-arith
// reference: -fno-openacc -w
// also: -O0 -g
// language: c
#include "show.h"
#include <stddef.h>
#include <stdlib.h>

static void pointer_arithmetic(void) {
  int grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
  unsigned char up = 200;
  int down = -2;
#pragma acc serial
  {
    int *p = &grid[1][2], (*row)[4] = grid + 2;
    char big[256] = {[200] = 5};
    SHOW(p[down]);
    SHOW(*(1 + p));
    SHOW(*(p - 1u));
    SHOW(big[up]);
    SHOW(row[-1][1]);
    SHOW_TYPED(grid[1] - p);
    SHOW_TYPED(row - grid);
    SHOW(p > grid[1] && p != NULL && (void *)row >= (void *)p);
    SHOW(*p++);
    SHOW(*(p += down));
    SHOW((*--row)[3]);
    SHOW((char *)((void *)p + 3) - (char *)p);
    SHOW((char *)(&grid + 1) - (char *)grid);
    SHOW(sizeof grid + 100 * sizeof *grid + 10000 * sizeof(grid + 0));
    SHOW(*(down ? p : NULL));
    *p++ += 100;
    SHOW(p[-1]);
  }
}

static void outer_vla(void) {
  int rows = 3, columns = 5;
  double grid[rows][columns];
  typedef short line[columns + 1];
  // The types keep the sizes that they had where they were declared.
  rows = columns = 1000;
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 5; j++)
      grid[i][j] = 10 * i + j;
  SHOW_EACH(grid[2]);
#pragma acc serial
  {
    line local;
    SHOW(sizeof grid + 1000 * sizeof grid[0]);
    SHOW(sizeof local + 1000 * sizeof(line));
    SHOW(&grid[2] - &grid[0]);
    SHOW(rows + columns);
  }
}

static void pointer_to_vla(void) {
  int n = 3, m = 4;
  int (*cube)[n][m] = calloc(2, sizeof *cube);
  n = m = 0;
#pragma acc serial copy(cube[0:2])
  {
    cube[1][2][3] = 7;
    __typeof__(cube) next = cube;
    next++;
    (*next)[1][0] = sizeof *next;
  }
  SHOW(((int *)cube)[23]);
  SHOW(((int *)cube)[16]);
  free(cube);
}

static void scale(int n, int m, float grid[n][m], const float by[static 1]) {
#pragma acc parallel loop copy(grid[0:n]) copyin(by[0:1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      grid[i][j] *= *by + sizeof grid[0];
}

static float trace(int n, int m, float grid[n][m + 1]) {
  float sum = 0;
  for (m = 0; m < n; m++)
    sum += grid[m][m];
  return sum;
}

static void vla_parameters(void) {
  float grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  scale(2, 3, grid, &(float){2});
#pragma acc serial
  SHOW(trace(2, 2, grid));
}

static void inner_vla(void) {
  int n = 2;
#pragma acc serial
  {
    int grid[n++][3], flat[12] = {[9] = 4};
    SHOW(sizeof grid + n);
    SHOW(sizeof(char[n++][2]));
    SHOW(((int (*)[n])flat)[2][1]);
    SHOW(n);
  }
}

// Without its release at the end of each iteration, the array would overflow any stack.
static void vla_in_a_long_loop(void) {
  long sum = 0;
  int n = 20000;
#pragma acc parallel loop num_gangs(2) reduction(+:sum)
  for (int i = 0; i < 40000; i++) {
    volatile int scratch[n + i % 2];
    scratch[i % n] = i;
    if (i % 3 == 0)
      continue;
    sum += scratch[i % n];
  }
  SHOW(sum);
}

int main(void) {
  pointer_arithmetic();
  outer_vla();
  pointer_to_vla();
  vla_parameters();
  inner_vla();
  vla_in_a_long_loop();
}
