// The pointers and sizes that the acc_memcpy routines are given.
#include <openacc.h>
#include <stdlib.h>

enum { N = 8, BYTES = N * sizeof(int) };

static void swapped(int *host, int *device) {
  acc_memcpy_to_device(host, device, BYTES);   // FAULT host-pointer "destination of 'acc_memcpy_to_device'" "swap"
  acc_memcpy_from_device(device, host, BYTES); // FAULT device-pointer "must be host memory" "swap"
  acc_memcpy_to_device_async(host, device, BYTES, 1); // FAULT host-pointer "swap"
  acc_wait(1);
}

static void one_on_the_wrong_side(int *host, int *device) {
  int other[N] = {0}, *second = acc_malloc(BYTES);
  acc_memcpy_to_device(other, host, BYTES); // FAULT host-pointer "destination" <device pointer>=second
  acc_memcpy_device(second, host, BYTES);   // FAULT host-pointer "source" <device pointer>=device
  acc_memcpy_to_device(second, device, BYTES);            // FAULT device-pointer "source" "'acc_memcpy_device'"
  acc_memcpy_from_device_async(second, device, BYTES, 1); // FAULT device-pointer "'acc_memcpy_device_async'"
  acc_wait(1);
#pragma acc data copyin(other)
  {
    acc_memcpy_from_device(host, other, BYTES); // FAULT host-pointer "acc_deviceptr"
  }
  acc_free(second);
}

static void too_long(int *host, int *device) {
  int few[2] = {0}, *block = calloc(3, sizeof *block);
  acc_memcpy_to_device(device + 1, host, BYTES);   // FAULT out-of-section "destination has only 28"
  acc_memcpy_from_device(host, device + 2, BYTES); // FAULT out-of-section "source has only 24"
  acc_memcpy_from_device(few, device, BYTES);      // FAULT out-of-section "destination has only 8"
  acc_memcpy_to_device(device, block, BYTES);      // FAULT out-of-section "source has only 12"
  static int table[5];
  acc_memcpy_from_device(table, device, BYTES); // FAULT out-of-section "destination has only 20"
  free(block);
}

static void released(int *host) {
  int *gone = acc_malloc(BYTES);
  acc_free(gone);                          // NOTE "released here"
  acc_memcpy_to_device(gone, host, BYTES); // FAULT use-after-free "destination"
  int mapped[N] = {0};
#pragma acc data copyin(mapped) // NOTE "released here"
  {
    gone = acc_deviceptr(mapped);
  }
  acc_memcpy_from_device(host, gone, BYTES); // FAULT use-after-free "source"
}

int main(void) {
  int host[N] = {0}, *device = acc_malloc(BYTES);
  acc_memcpy_to_device(device, host, BYTES);
  swapped(host, device);
  one_on_the_wrong_side(host, device);
  too_long(host, device);
  released(host);
  acc_free(device);
}
