// On request multicore stands in for a GPU, for programs that take one for granted.
// devices: multicore
// env: ACCGO_AS_NVIDIA=1
#include "check.h"
#include <openacc.h>

int main(void) {
  int rank = 3, cards = acc_get_num_devices(acc_device_nvidia), sum = 0;
  CHECK_EQ(cards, 1);
  acc_init(acc_device_nvidia);
  acc_set_device_num(rank % cards, acc_device_nvidia);
  CHECK_EQ(acc_get_device_num(acc_device_nvidia), 0);
  CHECK_EQ(acc_get_device_type(), acc_device_multicore);
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 100; i++)
    sum += i;
  CHECK_EQ(sum, 4950);
  acc_shutdown(acc_device_nvidia);
  return check_status();
}
