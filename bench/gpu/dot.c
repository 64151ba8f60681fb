/* A dot product, whose result comes back to the host. */
#include "device.h"

static int n;
static double *x, *y, product;

void set_up(void) {
  n = stream_length();
  x = device_doubles(n), y = device_doubles(n);
}

#ifdef __CUDACC__
__device__ double total;

__global__ void dot(int n, const double *restrict x, const double *restrict y) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += x[i] * y[i];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd(&total, sum);
}

void run(void) {
  product = 0;
  check(cudaMemcpyToSymbol(total, &product, sizeof product));
  dot<<<16 * multiprocessors(), THREADS>>>(n, x, y);
  check(cudaMemcpyFromSymbol(&product, total, sizeof product));
}
#else
static double dot(int n, const double *restrict x, const double *restrict y) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(x[0 : n], y[0 : n])
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

void run(void) { product = dot(n, x, y); }
#endif

double checksum(void) { return product; }
