/* A tabulated equation of state: a binary search of uneven knots, then linear interpolation. */
#include "../kernel.h"

static int count, knots;
static double *knot_densities, *knot_pressures, *densities, *pressures;

void set_up(void) {
  count = opaque(120000), knots = opaque(5000);
  knot_densities = random_doubles(knots, 0.1, 1), knot_pressures = random_doubles(knots, 1, 2);
  for (int k = 1; k < knots; k++)
    knot_densities[k] += knot_densities[k - 1];
  densities = random_doubles(count, knot_densities[0], knot_densities[knots - 1]);
  pressures = allocate(count, sizeof *pressures);
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static int find_interval(const double *table, int size, double value) {
  int low = 0, high = size - 1;
  while (high - low > 1) {
    int middle = (low + high) / 2;
    if (table[middle] > value)
      high = middle;
    else
      low = middle;
  }
  return low;
}

static void interpolate(int size, const double *xs, const double *ys, int n, const double *x,
                        double *y) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop copyin(xs[0 : size], ys[0 : size], x[0 : n]) copyout(y[0 : n])
#endif
  for (int i = 0; i < n; i++) {
    int k = find_interval(xs, size, x[i]);
    double t = (x[i] - xs[k]) / (xs[k + 1] - xs[k]);
    y[i] = ys[k] + t * (ys[k + 1] - ys[k]);
  }
}

void run(void) { interpolate(knots, knot_densities, knot_pressures, count, densities, pressures); }

double checksum(void) { return digest_doubles(pressures, count); }
