/* One sweep of implicit diffusion: the Thomas algorithm along each row of a grid. */
#include "../kernel.h"

enum { WIDEST = 512 };

static int rows, columns;
static double *diffusivity, *before, *after;

void set_up(void) {
  rows = opaque(900), columns = opaque(300);
  size_t cells = (size_t)rows * columns;
  diffusivity = random_doubles(cells, 0.1, 2), before = random_doubles(cells, 1, 2);
  after = allocate(cells, sizeof *after);
}

static void sweep(int ny, int nx, const double *kappa, const double *rhs, double *u) {
  double factor[WIDEST];
#ifdef _OPENMP
#pragma omp parallel for private(factor)
#else
#pragma acc parallel loop private(factor) copyin(kappa[0 : ny * nx], rhs[0 : ny * nx])             \
    copyout(u[0 : ny * nx])
#endif
  for (int j = 0; j < ny; j++) {
    int row = j * nx;
    factor[0] = -kappa[row] / (1 + kappa[row]);
    u[row] = rhs[row] / (1 + kappa[row]);
#ifndef _OPENMP
#pragma acc loop seq
#endif
    for (int i = 1; i < nx; i++) {
      double lower = -kappa[row + i - 1], upper = -kappa[row + i];
      double inverse = 1 / (1 - lower - upper - lower * factor[i - 1]);
      factor[i] = upper * inverse;
      u[row + i] = (rhs[row + i] - lower * u[row + i - 1]) * inverse;
    }
#ifndef _OPENMP
#pragma acc loop seq
#endif
    for (int i = nx - 2; i >= 0; i--)
      u[row + i] -= factor[i] * u[row + i + 1];
  }
}

void run(void) { sweep(rows, columns, diffusivity, before, after); }

double checksum(void) { return digest_doubles(after, (size_t)rows * columns); }
