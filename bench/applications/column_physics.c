/* Condensation, rain and grey radiation in each column of an atmosphere, from the top level down.
 */
#include "../kernel.h"

#include <math.h>

enum { MOST_LEVELS = 80 };

struct physics {
  double latent, absorption, stefan, evaporation;
};

static int columns, levels;
static struct physics physics;
static double *temperature, *vapour, *pressure, *heating, *rainfall;

#ifndef _OPENMP
#pragma acc routine seq
#endif
static double saturation(double t, double p) {
  return 0.622 * 611.2 * exp(17.67 * (t - 273.15) / (t - 29.65)) / p;
}

void set_up(void) {
  columns = opaque(3000), levels = opaque(60);
  physics = (struct physics){opaque(2490), opaque(40), opaque(567) * 1e-10, opaque(1) / 10.0};
  size_t cells = (size_t)columns * levels;
  temperature = random_doubles(cells, 215, 220), pressure = random_doubles(cells, 1e4, 1.1e4);
  vapour = random_doubles(cells, 0.5, 1.15);
  for (int c = 0; c < columns * levels; c++) {
    int level = c / columns;
    temperature[c] += 75.0 * level / levels, pressure[c] += 9e4 * level / levels;
    vapour[c] *= saturation(temperature[c], pressure[c]);
  }
  heating = allocate(cells, sizeof *heating), rainfall = allocate(columns, sizeof *rainfall);
}

static void step(int n, int nz, struct physics f, const double *t, const double *q, const double *p,
                 double *heat, double *rain) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop gang vector copyin(t[0 : n * nz], q[0 : n * nz], p[0 : n * nz])          \
    copyout(heat[0 : n * nz], rain[0 : n])
#endif
  for (int i = 0; i < n; i++) {
    double warming[MOST_LEVELS], emission[MOST_LEVELS], clear[MOST_LEVELS], down[MOST_LEVELS + 1];
    double falling = 0;
    for (int k = 0; k < nz; k++) {
      int c = k * n + i;
      double excess = q[c] - saturation(t[c], p[c]), condensed;
      if (excess > 0)
        condensed = 0.5 * excess;
      else
        condensed = -fmin(falling, -f.evaporation * excess);
      falling += condensed;
      warming[k] = f.latent * condensed;
      double warmed = t[c] + warming[k];
      emission[k] = f.stefan * warmed * warmed * warmed * warmed;
      clear[k] = exp(-f.absorption * (q[c] - condensed));
    }
    rain[i] = falling;
    down[0] = 0;
    for (int k = 0; k < nz; k++)
      down[k + 1] = down[k] * clear[k] + emission[k] * (1 - clear[k]);
    double up = f.stefan * 295 * 295 * 295 * 295;
    for (int face = nz; face > 0; face--) {
      int k = face - 1;
      double above = up * clear[k] + emission[k] * (1 - clear[k]);
      heat[k * n + i] = warming[k] + 0.01 * (up - above + down[k] - down[face]);
      up = above;
    }
  }
}

void run(void) { step(columns, levels, physics, temperature, vapour, pressure, heating, rainfall); }

double checksum(void) {
  return digest_doubles(heating, (size_t)columns * levels) +
         1e3 * digest_doubles(rainfall, columns);
}
