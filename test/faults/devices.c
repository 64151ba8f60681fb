// A program that leaves the sim device is no longer checked.
#include <openacc.h>

int main(void) {
  acc_set_device_num(1, acc_device_sim);
  acc_set_device_type(acc_device_host); // FAULT unchecked-device "the host device"
  acc_set_device_type(acc_device_sim);
#pragma acc set device_type(multicore) // FAULT unchecked-device "the multicore device"
}
