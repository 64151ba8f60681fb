/* Jacobi's method for Laplace's equation, with OpenACC. */
#include "solve.h"

#include <math.h>

struct outcome solve(int n, double *restrict grid, double *restrict scratch, double tolerance,
                     int max_sweeps) {
  int sweeps = 0;
  double change = INFINITY;
#pragma acc data copy(grid[0 : n * n]) create(scratch[0 : n * n])
  for (; change > tolerance && sweeps < max_sweeps; sweeps++) {
    double squares = 0;
#pragma acc parallel loop reduction(+ : squares)
    for (int row = 1; row < n - 1; row++) {
#pragma acc loop reduction(+ : squares)
      for (int column = 1; column < n - 1; column++) {
        int i = row * n + column;
        scratch[i] = 0.25 * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
        double step = scratch[i] - grid[i];
        squares += step * step;
      }
    }
    change = sqrt(squares);
#pragma acc parallel loop
    for (int row = 1; row < n - 1; row++) {
#pragma acc loop
      for (int column = 1; column < n - 1; column++)
        grid[row * n + column] = scratch[row * n + column];
    }
  }
  return (struct outcome){sweeps, change};
}
