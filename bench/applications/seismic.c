/* A step of the acoustic wave equation in three dimensions, of eighth order in space. */
#include "../kernel.h"

enum { HALO = 4 };

static const float weights[HALO + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

static int width, height, depth;
static size_t cells;
static float *previous, *current, *next, *velocity;

void set_up(void) {
  width = opaque(168), height = opaque(128), depth = opaque(88);
  cells = (size_t)width * height * depth;
  previous = random_floats(cells, -1, 1), current = random_floats(cells, -1, 1);
  velocity = random_floats(cells, 0.02f, 0.1f), next = allocate(cells, sizeof *next);
}

static void step(int nx, int ny, int nz, const float *c, const float *v, const float *old,
                 const float *u, float *new) {
  int plane = nx * ny;
#ifdef _OPENMP
#pragma omp parallel for collapse(2)
#else
#pragma acc parallel loop collapse(3)                                                              \
    copyin(c[0 : HALO + 1], v[0 : nz * plane], old[0 : nz * plane], u[0 : nz * plane])             \
        copy(new[0 : nz * plane])
#endif
  for (int z = HALO; z < nz - HALO; z++)
    for (int y = HALO; y < ny - HALO; y++)
#ifdef _OPENMP
#pragma omp simd
#endif
      for (int x = HALO; x < nx - HALO; x++) {
        int i = z * plane + y * nx + x;
        float laplacian = 3 * c[0] * u[i];
        for (int r = 1; r <= HALO; r++) {
          float along_x = u[i - r] + u[i + r];
          float along_y = u[i - r * nx] + u[i + r * nx];
          float along_z = u[i - r * plane] + u[i + r * plane];
          laplacian += c[r] * (along_x + along_y + along_z);
        }
        new[i] = 2 * u[i] - old[i] + v[i] * laplacian;
      }
}

void run(void) { step(width, height, depth, weights, velocity, previous, current, next); }

double checksum(void) { return digest_floats(next, cells); }
