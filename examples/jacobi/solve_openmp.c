/* Jacobi's method for Laplace's equation, hand-written with OpenMP: the yardstick for solve.c. */
#include "solve.h"

#include <math.h>

struct outcome solve(int n, double *restrict grid, double *restrict scratch, double tolerance,
                     int max_sweeps) {
  int sweeps = 0;
  double change = INFINITY;
  for (; change > tolerance && sweeps < max_sweeps; sweeps++) {
    double squares = 0;
#pragma omp parallel for reduction(+ : squares)
    for (int row = 1; row < n - 1; row++) {
#pragma omp simd reduction(+ : squares)
      for (int column = 1; column < n - 1; column++) {
        int i = row * n + column;
        scratch[i] = 0.25 * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
        double step = scratch[i] - grid[i];
        squares += step * step;
      }
    }
    change = sqrt(squares);
#pragma omp parallel for
    for (int row = 1; row < n - 1; row++) {
#pragma omp simd
      for (int column = 1; column < n - 1; column++)
        grid[row * n + column] = scratch[row * n + column];
    }
  }
  return (struct outcome){sweeps, change};
}
