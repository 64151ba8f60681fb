/* Advection in spectral elements: a derivative matrix contracted with each axis of 8 by 8 by 8
 * points. */
#include "../kernel.h"

enum { N = 8, POINTS = N * N * N };

static int elements;
static double *derivative, *field, *wind_r, *wind_s, *wind_t, *tendency;

void set_up(void) {
  elements = opaque(500);
  size_t points = (size_t)elements * POINTS;
  derivative = random_doubles((size_t)N * N, -1, 1), field = random_doubles(points, 0, 1);
  wind_r = random_doubles(points, -1, 1), wind_s = random_doubles(points, -1, 1);
  wind_t = random_doubles(points, -1, 1), tendency = allocate(points, sizeof *tendency);
}

static void advect(int n, const double *d, const double *u, const double *cr, const double *cs,
                   const double *ct, double *w) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop gang copyin(d[0 : N * N], u[0 : n * POINTS], cr[0 : n * POINTS],         \
                                      cs[0 : n * POINTS], ct[0 : n * POINTS])                      \
    copyout(w[0 : n * POINTS])
#endif
  for (int e = 0; e < n; e++) {
    int base = e * POINTS;
#ifndef _OPENMP
#pragma acc loop vector collapse(3)
#endif
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
#ifdef _OPENMP
#pragma omp simd
#endif
        for (int i = 0; i < N; i++) {
          double ur = 0, us = 0, ut = 0;
          for (int l = 0; l < N; l++) {
            ur += d[l * N + i] * u[base + (k * N + j) * N + l];
            us += d[l * N + j] * u[base + (k * N + l) * N + i];
            ut += d[l * N + k] * u[base + (l * N + j) * N + i];
          }
          int p = base + (k * N + j) * N + i;
          w[p] = cr[p] * ur + cs[p] * us + ct[p] * ut;
        }
  }
}

void run(void) { advect(elements, derivative, field, wind_r, wind_s, wind_t, tendency); }

double checksum(void) { return digest_doubles(tendency, (size_t)elements * POINTS); }
