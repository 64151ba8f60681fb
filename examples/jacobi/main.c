/* The temperature of a square plate with one hot edge.
 * Usage: jacobi [SIZE [SWEEPS]]. The answer goes to standard output, the time to standard error. */
#include "solve.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEFAULT_SIZE = 1024, MAX_SIZE = 40000, DEFAULT_SWEEPS = 2000, MAX_SWEEPS = 1000000000 };

static const double hot_edge = 100;
static const double tolerance = 1e-4;

static int parse_count(const char *text, int most) {
  char *end = NULL;
  long count = strtol(text, &end, 10);
  if (*end != '\0' || count < 1 || count > most) {
    fprintf(stderr, "jacobi: '%s' is not a number from 1 to %d\n", text, most);
    exit(EXIT_FAILURE);
  }
  return (int)count;
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? parse_count(argv[1], MAX_SIZE) : DEFAULT_SIZE;
  int max_sweeps = argc > 2 ? parse_count(argv[2], MAX_SWEEPS) : DEFAULT_SWEEPS;
  size_t points = (size_t)n * (size_t)n;
  double *grid = malloc(2 * points * sizeof *grid);
  if (!grid) {
    perror("jacobi");
    return EXIT_FAILURE;
  }
  /* A cold plate at 0 would fill with subnormal numbers, which are slow on some processors. */
  for (size_t i = 0; i < points; i++)
    grid[i] = i < (size_t)n ? hot_edge : 1;

  double start = seconds();
  struct outcome outcome = solve(n, grid, grid + points, tolerance, max_sweeps);
  double elapsed = seconds() - start;

  double total = 0;
  for (size_t i = 0; i < points; i++)
    total += grid[i];
  printf("%d x %d points, %d sweeps, last change %.6g, mean temperature %.12g\n", n, n,
         outcome.sweeps, outcome.change, total / (double)points);
  fprintf(stderr, "%.3f seconds\n", elapsed);
  free(grid);
  return EXIT_SUCCESS;
}
