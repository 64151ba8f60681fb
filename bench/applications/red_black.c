/* Over-relaxation of a pressure equation in place, first the red points and then the black. */
#include "../kernel.h"

static int width, height, sweeps;
static double *pressure, *divergence;

void set_up(void) {
  width = opaque(402), height = opaque(302), sweeps = opaque(10);
  pressure = random_doubles((size_t)width * height, 1, 2);
  divergence = random_doubles((size_t)width * height, -0.1, 0.1);
}

static void relax(int nx, int ny, int colour, double omega, const double *rhs, double *p) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop copyin(rhs[0 : nx * ny]) copy(p[0 : nx * ny])
#endif
  for (int j = 1; j < ny - 1; j++) {
#ifdef _OPENMP
#pragma omp simd
#else
#pragma acc loop
#endif
    for (int i = 1 + (j + colour) % 2; i < nx - 1; i += 2) {
      int c = j * nx + i;
      double around = p[c - 1] + p[c + 1] + p[c - nx] + p[c + nx];
      p[c] += omega * (0.25 * (around - rhs[c]) - p[c]);
    }
  }
}

void run(void) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int colour = 0; colour < 2; colour++)
      relax(width, height, colour, 1.7, divergence, pressure);
}

double checksum(void) { return digest_doubles(pressure, (size_t)width * height); }
