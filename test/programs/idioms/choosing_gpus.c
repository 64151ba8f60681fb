// A program that counts and chooses its GPUs runs as it is on sim, which answers as nvidia.
// devices: sim nvidia
// needs: two-gpus
#include "check.h"
#include <openacc.h>

int main(void) {
  CHECK_EQ(acc_get_device_type(), acc_device_nvidia);
  int cards = acc_get_num_devices(acc_device_nvidia), ran[2] = {0};
  CHECK_EQ(cards, 2);
  acc_init(acc_device_nvidia);
  for (int card = 0; card < cards; card++) {
#pragma acc set device_type(nvidia) device_num(card)
    CHECK_EQ(acc_get_device_num(acc_device_nvidia), card);
    CHECK(acc_get_property(card, acc_device_nvidia, acc_property_memory) > 0);
#pragma acc serial copyout(ran[card:1])
    ran[card] = acc_on_device(acc_device_nvidia);
  }
  acc_shutdown(acc_device_nvidia);
  CHECK(ran[0] && ran[1]);
  return check_status();
}
