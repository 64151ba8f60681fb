/* OpenACC and OpenMP loops take turns on one array, which goes to the device once and comes back
 * once. A program can so move from one model to the other a loop at a time. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 20, ROUNDS = 10 };

static void double_with_openacc(double *values) {
#pragma acc parallel loop present(values[0 : COUNT])
  for (int i = 0; i < COUNT; i++)
    values[i] *= 2;
}

static void increment_with_openmp(double *values) {
#pragma omp target teams distribute parallel for map(values[0 : COUNT])
  for (int i = 0; i < COUNT; i++)
    values[i] += 1;
}

int main(void) {
  double *values = malloc(COUNT * sizeof *values);
  if (!values)
    return EXIT_FAILURE;
  for (int i = 0; i < COUNT; i++)
    values[i] = i % 4;

#pragma acc data copy(values[0 : COUNT])
  for (int round = 0; round < ROUNDS; round++) {
    double_with_openacc(values);
    increment_with_openmp(values);
  }

  double sum = 0;
  for (int i = 0; i < COUNT; i++)
    sum += values[i];
  printf("mean after %d rounds: %g\n", ROUNDS, sum / COUNT);
  free(values);
  return EXIT_SUCCESS;
}
