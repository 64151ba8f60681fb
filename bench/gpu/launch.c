/* A thousand empty kernels on one queue. */
#include "device.h"

enum { LAUNCHES = 1000 };

#ifdef __CUDACC__
static cudaStream_t stream;

__global__ void nothing(void) {}

void set_up(void) { check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }

void run(void) {
  for (int i = 0; i < LAUNCHES; i++)
    nothing<<<1, 1, 0, stream>>>();
  finish();
}
#else
void set_up(void) {}

void run(void) {
  for (int i = 0; i < LAUNCHES; i++) {
#pragma acc parallel num_gangs(1) async(1)
    {
    }
  }
#pragma acc wait(1)
}
#endif

double checksum(void) { return LAUNCHES; }
