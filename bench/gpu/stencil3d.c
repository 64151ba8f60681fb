/* A seven-point stencil under collapse(3). */
#include "device.h"

static int side;
static size_t cells;
static double *before, *after;

void set_up(void) {
  side = size_of(400, 80), cells = (size_t)side * side * side;
  before = device_doubles(cells), after = device_doubles(cells);
}

#define AT(k, j, i) (((k) * n + (j)) * n + (i))
#define DIFFUSED                                                                                   \
  (0.4 * u[AT(k, j, i)] + 0.1 * (u[AT(k - 1, j, i)] + u[AT(k + 1, j, i)] + u[AT(k, j - 1, i)] +    \
                                 u[AT(k, j + 1, i)] + u[AT(k, j, i - 1)] + u[AT(k, j, i + 1)]))

#ifdef __CUDACC__
__global__ void diffuse(int n, const double *restrict u, double *restrict v) {
  int i = 1 + blockIdx.x * blockDim.x + threadIdx.x, j = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  int k = 1 + blockIdx.z;
  if (i < n - 1 && j < n - 1)
    v[AT(k, j, i)] = DIFFUSED;
}

void run(void) {
  dim3 grid(blocks_for(side, 32), blocks_for(side, 8), side - 2);
  diffuse<<<grid, dim3(32, 8)>>>(side, before, after), finish();
}
#else
static void diffuse(int n, const double *restrict u, double *restrict v) {
#pragma acc parallel loop collapse(3) present(u[0 : n * n * n], v[0 : n * n * n])
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        v[AT(k, j, i)] = DIFFUSED;
}

void run(void) { diffuse(side, before, after); }
#endif

double checksum(void) { return digest_doubles(to_host(after, cells), cells); }
