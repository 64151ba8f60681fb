// The data of TestRandomPrograms: a table of R rows and C columns in each way that C can lay one
// out. Values stay between 0 and 64, so that sums of whole eighths are exact in any order.
#ifndef RANDOM_PROGRAMS_H
#define RANDOM_PROGRAMS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROWS = 40, MOST_COLUMNS = 140, BINS = 12 };

struct holder {
  char tag;
  float *far;
  short near[MOST_ROWS][MOST_COLUMNS];
};

static unsigned fixed[MOST_ROWS][MOST_COLUMNS];

#pragma acc routine seq
static double wrap(double x) { return x - 64 * floor(x / 64); }

static double eighths(double x) { return floor(wrap(x) * 8) / 8; }

#pragma acc routine vector
static double ramp(int count, double scale) {
  double sum = 0;
#pragma acc loop vector reduction(+:sum)
  for (int i = 0; i < count; i++)
    sum += eighths(i * scale);
  return sum;
}

#define EACH_CELL \
  for (int r = 0; r < R; r++) \
    for (int c = 0; c < C; c++)

#define MAKE_TABLES \
  double *flat = malloc(sizeof(double[R][C])), **rows = malloc(sizeof(double *[R])); \
  long (*grid)[C] = (__typeof__(grid))(void *)malloc(sizeof(long[R][C])); \
  struct holder *held = malloc(sizeof *held); \
  held->far = malloc(sizeof(float[R][C])); \
  for (int r = 0; r < R; r++) \
    rows[r] = malloc(sizeof(double[C])); \
  EACH_CELL { \
    flat[r * C + c] = wrap(r * 1.7 + c / 3.0), rows[r][c] = wrap(r * c * 0.31); \
    grid[r][c] = (r + 5 * c) % 61, fixed[r][c] = (r ^ c) % 59; \
    held->far[r * C + c] = wrap(c * 0.9 - r), held->near[r][c] = (3 * r + c) % 53; \
  }

#define PRINT_TABLE(cell) \
  do { \
    double digest = 0; \
    EACH_CELL digest += (cell) * (1 + (r * C + c) % 97); \
    printf("%d: " #cell " %a\n", __LINE__, digest); \
  } while (0)

#define FREE_TABLES \
  for (int r = 0; r < R; r++) \
    free(rows[r]); \
  free(held->far), free(held), free(grid), free(rows), free(flat);

#endif
