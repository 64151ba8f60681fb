/* accgo-cc --doctor runs this. It lists the devices, and tries a region on each. */
#include <openacc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool region_works(void) {
  int total = 0;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 1; i <= 1000; i++)
    total += i;
  return total == 500500;
}

static bool list(const char *subject, acc_device_t type) {
  bool all_work = true;
  for (int number = 0; number < acc_get_num_devices(type); number++) {
    acc_set_device_num(number, type);
    bool works = region_works();
    printf("%-13sdevice %d, %s, %s\n", subject, number, acc_get_property_string(number, type, acc_property_name),
           works ? "works" : "gives a wrong answer");
    all_work = all_work && works;
  }
  return all_work;
}

int main(void) {
  bool all_work = list("multicore:", acc_device_multicore);
  all_work = list("sim:", acc_device_sim) && all_work;
  all_work = list("GPU:", acc_device_nvidia) && all_work;
  if (acc_get_num_devices(acc_device_nvidia) == 0)
    printf("%-13snone; one needs an NVIDIA card and its driver, libcuda.so.1\n", "GPU:");
  return all_work ? EXIT_SUCCESS : EXIT_FAILURE;
}
