/* All-pairs gravity. A body is its three coordinates and its mass. */
#include "device.h"

static int count;
static float *bodies, *forces;

void set_up(void) {
  count = size_of(1 << 16, 768);
  bodies = to_device(random_floats(4 * (size_t)count, 0.1f, 1), 4 * (size_t)count);
  forces = to_device(random_floats(3 * (size_t)count, 0, 1), 3 * (size_t)count);
}

#define ADD_PULL                                                                                   \
  do {                                                                                             \
    float dx = p[4L * j] - x, dy = p[4L * j + 1] - y, dz = p[4L * j + 2] - z;                      \
    float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);                                \
    float pull = p[4L * j + 3] * inverse * inverse * inverse;                                      \
    fx += dx * pull, fy += dy * pull, fz += dz * pull;                                             \
  } while (0)

#ifdef __CUDACC__
__global__ void attract(int n, const float *restrict p, float *restrict force) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float x = p[4L * i], y = p[4L * i + 1], z = p[4L * i + 2], fx = 0, fy = 0, fz = 0;
  for (int j = 0; j < n; j++)
    ADD_PULL;
  force[i] = fx, force[n + i] = fy, force[2 * n + i] = fz;
}

void run(void) {
  attract<<<blocks_for(count, THREADS), THREADS>>>(count, bodies, forces), finish();
}
#else
static void attract(int n, const float *restrict p, float *restrict force) {
#pragma acc parallel loop present(p[0 : 4 * n], force[0 : 3 * n])
  for (int i = 0; i < n; i++) {
    float x = p[4L * i], y = p[4L * i + 1], z = p[4L * i + 2], fx = 0, fy = 0, fz = 0;
#pragma acc loop reduction(+ : fx, fy, fz)
    for (int j = 0; j < n; j++)
      ADD_PULL;
    force[i] = fx, force[n + i] = fy, force[2 * n + i] = fz;
  }
}

void run(void) { attract(count, bodies, forces); }
#endif

double checksum(void) {
  return digest_floats(to_host(forces, 3 * (size_t)count), 3 * (size_t)count);
}
