/* The driver's own copy within the device, which the bandwidth of triad and dot is held against. */
#include "device.h"

static int n;
static double *from, *to;

void set_up(void) {
  n = stream_length();
  from = device_doubles(n), to = device_doubles(n);
}

#ifdef __CUDACC__
void run(void) { check(cudaMemcpy(to, from, n * sizeof *to, cudaMemcpyDeviceToDevice)), finish(); }
#else
void run(void) { acc_memcpy_device(acc_deviceptr(to), acc_deviceptr(from), n * sizeof *to); }
#endif

double checksum(void) { return digest_doubles(to_host(to, n), n); }
