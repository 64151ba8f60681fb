/* All-pairs gravity on an array of structs. */
#include "../kernel.h"

#include <math.h>

struct body {
  float x, y, z, mass;
};

static int count;
static struct body *bodies;
static float *forces;

void set_up(void) {
  count = opaque(3000);
  bodies = (struct body *)random_floats(4 * (size_t)count, 0.1f, 1);
  forces = allocate(3 * (size_t)count, sizeof *forces);
}

static void attract(int n, const struct body *p, float *restrict force) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop copyin(p[0 : n]) copyout(force[0 : 3 * n])
#endif
  for (int i = 0; i < n; i++) {
    float fx = 0, fy = 0, fz = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : fx, fy, fz)
#else
#pragma acc loop reduction(+ : fx, fy, fz)
#endif
    for (int j = 0; j < n; j++) {
      float dx = p[j].x - p[i].x, dy = p[j].y - p[i].y, dz = p[j].z - p[i].z;
      float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);
      float pull = p[j].mass * inverse * inverse * inverse;
      fx += dx * pull, fy += dy * pull, fz += dz * pull;
    }
    force[i] = fx, force[n + i] = fy, force[2 * n + i] = fz;
  }
}

void run(void) { attract(count, bodies, forces); }

double checksum(void) { return digest_floats(forces, 3 * (size_t)count); }
