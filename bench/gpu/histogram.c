/* A histogram: by array reduction, or by atomics for a compiler that has none. */
#include "device.h"

enum { BINS = 1024 };

static int count, *totals;
static float *samples;

void set_up(void) {
  count = stream_length();
  samples = to_device(random_floats(count, 0, 0.999f), count);
  totals = to_device((int *)allocate(BINS, sizeof(int)), BINS);
}

#ifdef __CUDACC__
__global__ void tally(int n, const float *restrict x, int *restrict bins) {
  __shared__ int own[BINS];
  for (int i = threadIdx.x; i < BINS; i += blockDim.x)
    own[i] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[(int)(x[i] * BINS)], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < BINS; i += blockDim.x)
    atomicAdd(&bins[i], own[i]);
}

void run(void) { tally<<<8 * multiprocessors(), THREADS>>>(count, samples, totals), finish(); }
#else
static void tally(int n, const float *restrict x, int *restrict bins) {
#if _OPENACC >= 201811
#pragma acc parallel loop reduction(+ : bins[0 : BINS]) present(x[0 : n], bins[0 : BINS])
  for (int i = 0; i < n; i++)
    bins[(int)(x[i] * BINS)]++;
#else
#pragma acc parallel loop present(x[0 : n], bins[0 : BINS])
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    bins[(int)(x[i] * BINS)]++;
  }
#endif
}

void run(void) { tally(count, samples, totals); }
#endif

double checksum(void) { return digest_ints(to_host(totals, BINS), BINS); }
