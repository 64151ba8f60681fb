/* STREAM's triad. */
#include "device.h"

static int n;
static double *a, *b, *c;

void set_up(void) {
  n = stream_length();
  a = device_doubles(n), b = device_doubles(n), c = device_doubles(n);
}

#ifdef __CUDACC__
__global__ void triad(int n, double *restrict a, const double *restrict b,
                      const double *restrict c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    a[i] = b[i] + 3 * c[i];
}

void run(void) { triad<<<blocks_for(n, THREADS), THREADS>>>(n, a, b, c), finish(); }
#else
static void triad(int n, double *restrict a, const double *restrict b, const double *restrict c) {
#pragma acc parallel loop present(a[0 : n], b[0 : n], c[0 : n])
  for (int i = 0; i < n; i++)
    a[i] = b[i] + 3 * c[i];
}

void run(void) { triad(n, a, b, c); }
#endif

double checksum(void) { return digest_doubles(to_host(a, n), n); }
