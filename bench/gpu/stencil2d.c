/* A five-point stencil, as two nested loops. */
#include "device.h"

static int side;
static double *before, *after;

void set_up(void) {
  side = size_of(8192, 724);
  before = device_doubles((size_t)side * side), after = device_doubles((size_t)side * side);
}

#define AVERAGE                                                                                    \
  (0.25 * (u[j * n + i - 1] + u[j * n + i + 1] + u[(j - 1) * n + i] + u[(j + 1) * n + i]))

#ifdef __CUDACC__
__global__ void smooth(int n, const double *restrict u, double *restrict v) {
  int i = 1 + blockIdx.x * blockDim.x + threadIdx.x, j = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n - 1 && j < n - 1)
    v[j * n + i] = AVERAGE;
}

void run(void) {
  smooth<<<dim3(blocks_for(side, 32), blocks_for(side, 8)), dim3(32, 8)>>>(side, before, after);
  finish();
}
#else
static void smooth(int n, const double *restrict u, double *restrict v) {
#pragma acc parallel loop present(u[0 : n * n], v[0 : n * n])
  for (int j = 1; j < n - 1; j++)
#pragma acc loop
    for (int i = 1; i < n - 1; i++)
      v[j * n + i] = AVERAGE;
}

void run(void) { smooth(side, before, after); }
#endif

double checksum(void) {
  return digest_doubles(to_host(after, (size_t)side * side), (size_t)side * side);
}
