/* A seven-point stencil under collapse(3). */
#include "../kernel.h"

static int side;
static size_t cells;
static double *before, *after;

void set_up(void) {
  side = opaque(130), cells = (size_t)side * side * side;
  before = random_doubles(cells, 0, 1), after = random_doubles(cells, 0, 1);
}

#define AT(i, j, k) (((i) * n + (j)) * n + (k))

static void diffuse(int n, const double *restrict u, double *restrict v) {
#ifdef _OPENMP
#pragma omp parallel for collapse(2)
#else
#pragma acc parallel loop collapse(3) copyin(u[0 : n * n * n]) copy(v[0 : n * n * n])
#endif
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
#ifdef _OPENMP
#pragma omp simd
#endif
      for (int k = 1; k < n - 1; k++)
        v[AT(i, j, k)] = 0.4 * u[AT(i, j, k)] +
                         0.1 * (u[AT(i - 1, j, k)] + u[AT(i + 1, j, k)] + u[AT(i, j - 1, k)] +
                                u[AT(i, j + 1, k)] + u[AT(i, j, k - 1)] + u[AT(i, j, k + 1)]);
}

void run(void) { diffuse(side, before, after); }

double checksum(void) { return digest_doubles(after, cells); }
