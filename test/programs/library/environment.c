// The environment chooses the device, whatever the case of its values (chapter 4).
// devices: sim
// env: ACC_DEVICE_TYPE=SIM ACC_DEVICE_NUM=1 WANT=sim:1
// env: ACC_DEVICE_TYPE=Multicore WANT=multicore:0
// env: ACC_DEVICE_TYPE=host WANT=host:0
#include "check.h"
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char got[40];
  int on_sim = -1;
  acc_device_t type = acc_get_device_type();
  const char *name = type == acc_device_sim         ? "sim"
                     : type == acc_device_multicore ? "multicore"
                     : type == acc_device_host      ? "host"
                                                    : "other";
  snprintf(got, sizeof got, "%s:%d", name, acc_get_device_num(type));
  CHECK(strcmp(got, getenv("WANT")) == 0);
#pragma acc serial copyout(on_sim)
  on_sim = !!acc_on_device(acc_device_sim);
  CHECK_EQ(on_sim, type == acc_device_sim);
  return check_status();
}
