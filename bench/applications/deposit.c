/* Particles share their charge among the four nearest points of a grid, as in a plasma code. */
#include "../kernel.h"

struct grid {
  int nx, ny;
  double dx, dy;
};

static int count;
static struct grid grid;
static double *xs, *ys, *charges, *density;

void set_up(void) {
  count = opaque(100000);
  grid.nx = opaque(129), grid.ny = opaque(97);
  grid.dx = 1.0 / (grid.nx - 1), grid.dy = 1.0 / (grid.ny - 1);
  xs = random_doubles(count, 0, 0.9999), ys = random_doubles(count, 0, 0.9999);
  charges = random_doubles(count, 0.5, 1.5);
  density = allocate((size_t)grid.nx * grid.ny, sizeof *density);
}

static void deposit(int n, const double *x, const double *y, const double *q, struct grid g,
                    double *rho) {
  int points = g.nx * g.ny;
#ifndef _OPENMP
#pragma acc data copyin(x[0 : n], y[0 : n], q[0 : n]) copyout(rho[0 : points])
#endif
  {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop
#endif
    for (int i = 0; i < points; i++)
      rho[i] = 0;
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop
#endif
    for (int p = 0; p < n; p++) {
      double u = x[p] / g.dx, v = y[p] / g.dy;
      int i = (int)u, j = (int)v, corner = j * g.nx + i;
      double right = u - i, up = v - j;
#ifdef _OPENMP
#pragma omp atomic update
#else
#pragma acc atomic update
#endif
      rho[corner] += q[p] * (1 - right) * (1 - up);
#ifdef _OPENMP
#pragma omp atomic update
#else
#pragma acc atomic update
#endif
      rho[corner + 1] += q[p] * right * (1 - up);
#ifdef _OPENMP
#pragma omp atomic update
#else
#pragma acc atomic update
#endif
      rho[corner + g.nx] += q[p] * (1 - right) * up;
#ifdef _OPENMP
#pragma omp atomic update
#else
#pragma acc atomic update
#endif
      rho[corner + g.nx + 1] += q[p] * right * up;
    }
  }
}

void run(void) { deposit(count, xs, ys, charges, grid, density); }

double checksum(void) { return digest_doubles(density, (size_t)grid.nx * grid.ny); }
