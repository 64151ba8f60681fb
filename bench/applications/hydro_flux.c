/* Fluxes of the Euler equations through the faces along x: limited slopes, then an HLL solver. */
#include "../kernel.h"

#include <math.h>

struct mesh {
  int nx, ny;
  double gamma;
};

struct state {
  double density, velocity, pressure;
};

static struct mesh mesh;
static size_t cells;
static double *density, *velocity, *pressure, *fluxes;

void set_up(void) {
  mesh = (struct mesh){opaque(484), opaque(300), opaque(14) / 10.0};
  cells = (size_t)mesh.nx * mesh.ny;
  density = random_doubles(cells, 1, 1.1), pressure = random_doubles(cells, 1, 1.1);
  velocity = random_doubles(cells, -0.02, 0.02), fluxes = allocate(3 * cells, sizeof *fluxes);
  /* Waves, with supersonic flow in both directions. */
  for (size_t c = 0; c < cells; c++) {
    double wave = sin(0.05 * (double)c);
    density[c] += 0.5 * wave, pressure[c] += 0.6 * wave;
    velocity[c] += 1.5 * sin(0.031 * (double)c);
  }
}

/* Van Leer's limiter. */
#ifndef _OPENMP
#pragma acc routine seq
#endif
static double slope(const double *q, int c) {
  double left = q[c] - q[c - 1], right = q[c + 1] - q[c];
  if (left * right <= 0)
    return 0;
  return 2 * left * right / (left + right);
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static struct state at_face(const double *rho, const double *u, const double *p, int c,
                            double side) {
  struct state s;
  s.density = rho[c] + side * slope(rho, c);
  s.velocity = u[c] + side * slope(u, c);
  s.pressure = p[c] + side * slope(p, c);
  return s;
}

#ifndef _OPENMP
#pragma acc routine seq
#endif
static double hll(double slow, double fast, double ql, double qr, double fl, double fr) {
  if (slow >= 0)
    return fl;
  if (fast <= 0)
    return fr;
  return (fast * fl - slow * fr + slow * fast * (qr - ql)) / (fast - slow);
}

static void flux_x(struct mesh m, const double *rho, const double *u, const double *p,
                   double *flux) {
  int n = m.nx * m.ny;
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop collapse(2) copyin(rho[0 : n], u[0 : n], p[0 : n]) copy(flux[0 : 3 * n])
#endif
  for (int j = 0; j < m.ny; j++)
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int i = 2; i < m.nx - 1; i++) {
      int c = j * m.nx + i;
      struct state l = at_face(rho, u, p, c - 1, 0.5), r = at_face(rho, u, p, c, -0.5);
      double sound_l = sqrt(m.gamma * l.pressure / l.density);
      double sound_r = sqrt(m.gamma * r.pressure / r.density);
      double slow = fmin(l.velocity - sound_l, r.velocity - sound_r);
      double fast = fmax(l.velocity + sound_l, r.velocity + sound_r);
      double ml = l.density * l.velocity, mr = r.density * r.velocity;
      double el = l.pressure / (m.gamma - 1) + 0.5 * ml * l.velocity;
      double er = r.pressure / (m.gamma - 1) + 0.5 * mr * r.velocity;
      flux[c] = hll(slow, fast, l.density, r.density, ml, mr);
      flux[n + c] =
          hll(slow, fast, ml, mr, ml * l.velocity + l.pressure, mr * r.velocity + r.pressure);
      flux[2 * n + c] =
          hll(slow, fast, el, er, (el + l.pressure) * l.velocity, (er + r.pressure) * r.velocity);
    }
}

void run(void) { flux_x(mesh, density, velocity, pressure, fluxes); }

double checksum(void) { return digest_doubles(fluxes, 3 * cells); }
