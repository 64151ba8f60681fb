/* Heat spreads along a rod. Now and then the host looks at it, and turns up the heater at its end.
 * docs/tutorial.md explains how its directives come about. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 100000, STEPS = 2000, STEPS_PER_SNAPSHOT = 500 };

static void diffuse(int n, const double *restrict conductivity, double *restrict rod,
                    double *restrict next) {
#pragma acc parallel loop present(conductivity[0 : n], rod[0 : n], next[0 : n]) async(1)
  for (int i = 1; i < n - 1; i++)
    next[i] = rod[i] + conductivity[i] * (rod[i - 1] - 2 * rod[i] + rod[i + 1]);
#pragma acc parallel loop present(rod[0 : n], next[0 : n]) async(1)
  for (int i = 1; i < n - 1; i++)
    rod[i] = next[i];
}

static double total_heat(int n, const double *rod) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += rod[i];
  return total;
}

int main(void) {
  static double conductivity[LENGTH];
  static double rod[LENGTH];
  static double next[LENGTH];
  int n = LENGTH;
  for (int i = 0; i < n; i++) {
    conductivity[i] = 0.1 + 0.1 * (i % 3);
    rod[i] = 20 + i % 7;
  }
#pragma acc data copyin(conductivity[0 : n]) copy(rod[0 : n]) create(next[0 : n])
  {
    for (int step = 0; step < STEPS; step++) {
      if (step % STEPS_PER_SNAPSHOT == 0) {
#pragma acc update self(rod[0 : n]) async(1)
#pragma acc wait(1)
        printf("step %4d: total heat %.3f\n", step, total_heat(n, rod));
        rod[0] += 100;
#pragma acc update device(rod[0 : 1])
      }
      diffuse(n, conductivity, rod, next);
    }
#pragma acc wait(1)
  }
  printf("at the end: total heat %.3f\n", total_heat(n, rod));
  return EXIT_SUCCESS;
}
