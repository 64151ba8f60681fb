#ifndef SOLVE_H
#define SOLVE_H

struct outcome {
  int sweeps;
  double change; /* the Euclidean norm of the last sweep's change to the grid */
};

/* Relaxes the inside of an n by n grid until a sweep changes it by no more than tolerance, or for
 * max_sweeps. scratch has the size of the grid. */
struct outcome solve(int n, double *restrict grid, double *restrict scratch, double tolerance,
                     int max_sweeps);

#endif
