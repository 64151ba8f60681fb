/* Each GPU benchmark is one file, in OpenACC for a C compiler and in CUDA for nvcc. Its data stays
 * on the device, so only kernels are timed. */
#ifndef DEVICE_H
#define DEVICE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __CUDACC__

extern "C" {
#include "../kernel.h"
}

#define restrict __restrict__

enum { THREADS = 256 };

static inline void check(cudaError_t error) {
  if (error != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
  }
}

static inline void finish(void) { check(cudaGetLastError()), check(cudaDeviceSynchronize()); }

static inline unsigned blocks_for(long count, int threads) {
  return (count + threads - 1) / threads;
}

/* A grid-stride loop gets some blocks for each multiprocessor. */
static inline int multiprocessors(void) {
  static int count;
  if (count == 0)
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

template <class T> static T *to_device(T *host, size_t count) {
  T *memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemcpy(memory, host, count * sizeof(T), cudaMemcpyHostToDevice));
  return memory;
}

template <class T> static T *to_host(T *memory, size_t count) {
  T *host = (T *)allocate(count, sizeof(T));
  check(cudaMemcpy(host, memory, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

#else

#include "../kernel.h"
#include <openacc.h>

static inline void *copied_in(void *host, size_t bytes) { return acc_copyin(host, bytes), host; }
static inline void *updated(void *host, size_t bytes) { return acc_update_self(host, bytes), host; }

#define to_device(host, count) copied_in(host, (count) * sizeof *(host))
#define to_host(host, count) updated(host, (count) * sizeof *(host))

#endif

/* The second size is for sim and the interpreter. It gives one multiprocessor about as many threads
 * as the first gives each of a large GPU's, except where each thread has a long loop. */
static inline int size_of(int full, int small) { return opaque(getenv("SMALL") ? small : full); }

/* The elements in each array of the benchmarks that measure bandwidth. */
static inline int stream_length(void) { return size_of(1 << 26, 1 << 19); }

static inline double *device_doubles(size_t count) {
  return to_device(random_doubles(count, 0, 1), count);
}

#endif
