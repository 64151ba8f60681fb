/* A D2Q9 lattice Boltzmann step on a periodic grid, with a private array. */
#include "../kernel.h"

enum { Q = 9 };

static const int ex[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static int width, height;
static double *lattice, *streamed;

void set_up(void) {
  width = opaque(400), height = opaque(250);
  lattice = random_doubles((size_t)Q * width * height, 0.1, 0.11);
  streamed = allocate((size_t)Q * width * height, sizeof *streamed);
}

static void step(int nx, int ny, double omega, const double *from, double *restrict to) {
  double f[Q];
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop collapse(2) private(f) copyin(from[0 : Q * nx * ny], ex, ey, weight)     \
    copyout(to[0 : Q * nx * ny])
#endif
  for (int y = 0; y < ny; y++)
#ifdef _OPENMP
#pragma omp simd private(f)
#endif
    for (int x = 0; x < nx; x++) {
      double density = 0, ux = 0, uy = 0;
      for (int q = 0; q < Q; q++) {
        f[q] = from[(q * ny + (y - ey[q] + ny) % ny) * nx + (x - ex[q] + nx) % nx];
        density += f[q], ux += ex[q] * f[q], uy += ey[q] * f[q];
      }
      ux /= density, uy /= density;
      for (int q = 0; q < Q; q++) {
        double along = 3 * (ex[q] * ux + ey[q] * uy);
        double balance =
            weight[q] * density * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
        to[(q * ny + y) * nx + x] = f[q] + omega * (balance - f[q]);
      }
    }
}

void run(void) { step(width, height, 1.2, lattice, streamed); }

double checksum(void) { return digest_doubles(streamed, (size_t)Q * width * height); }
