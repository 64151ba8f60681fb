/* Jacobi sweeps, with the largest change as a max reduction. */
#include "../kernel.h"

#include <math.h>

static int size;
static double *grid, *next, change;

void set_up(void) {
  size = opaque(1000);
  grid = random_doubles((size_t)size * size, 0, 1),
  next = random_doubles((size_t)size * size, 0, 1);
}

static double sweep(int n, const double *restrict from, double *restrict to) {
  double error = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(max : error)
#else
#pragma acc parallel loop reduction(max : error) copyin(from[0 : n * n]) copy(to[0 : n * n])
#endif
  for (int j = 1; j < n - 1; j++) {
#ifdef _OPENMP
#pragma omp simd reduction(max : error)
#else
#pragma acc loop reduction(max : error)
#endif
    for (int i = 1; i < n - 1; i++) {
      to[j * n + i] = 0.25 * (from[j * n + i + 1] + from[j * n + i - 1] + from[(j - 1) * n + i] +
                              from[(j + 1) * n + i]);
      error = fmax(error, fabs(to[j * n + i] - from[j * n + i]));
    }
  }
  return error;
}

void run(void) { change = sweep(size, grid, next), change += sweep(size, next, grid); }

double checksum(void) { return change * digest_doubles(grid, (size_t)size * size); }
