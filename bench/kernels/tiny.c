/* Many regions, each with very little to do. */
#include "../kernel.h"

static int points;
static double *position, *velocity;

void set_up(void) {
  points = opaque(1000);
  position = random_doubles(points, 0, 1), velocity = random_doubles(points, 0, 1);
}

static void oscillate(int n, int steps, double dt, double *restrict x, double *restrict v) {
#ifndef _OPENMP
#pragma acc data copy(x[0 : n], v[0 : n])
#endif
  for (int step = 0; step < steps; step++) {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop
#endif
    for (int i = 0; i < n; i++)
      v[i] -= dt * x[i];
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop
#endif
    for (int i = 0; i < n; i++)
      x[i] += dt * v[i];
  }
}

void run(void) { oscillate(points, 500, 1e-3, position, velocity); }

double checksum(void) { return digest_doubles(position, points); }
