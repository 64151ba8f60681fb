/* The textbook matrix product. */
#include "device.h"

static int order;
static size_t elements;
static double *left, *right, *product;

void set_up(void) {
  order = size_of(2048, 128), elements = (size_t)order * order;
  left = device_doubles(elements), right = device_doubles(elements),
  product = device_doubles(elements);
}

#ifdef __CUDACC__
__global__ void multiply(int n, const double *restrict a, const double *restrict b,
                         double *restrict c) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= n || j >= n)
    return;
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[i * n + k] * b[k * n + j];
  c[i * n + j] = sum;
}

void run(void) {
  dim3 grid(blocks_for(order, 32), blocks_for(order, 8));
  multiply<<<grid, dim3(32, 8)>>>(order, left, right, product), finish();
}
#else
static void multiply(int n, const double *restrict a, const double *restrict b,
                     double *restrict c) {
#pragma acc parallel loop collapse(2) present(a[0 : n * n], b[0 : n * n], c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
#pragma acc loop reduction(+ : sum)
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void run(void) { multiply(order, left, right, product); }
#endif

double checksum(void) { return digest_doubles(to_host(product, elements), elements); }
