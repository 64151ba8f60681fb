// Code that acc_on_device keeps from a GPU may do what only a host can.
// flags: -Wacc-host-only
// also: -O0 -g
#include "check.h"
#include <openacc.h>
#include <stdlib.h>

// It is 1 where it runs, and no GPU has it.
#define HOSTS_ONE atoi("1")

static int by_if(void) {
  if (acc_on_device(acc_device_host))
    return HOSTS_ONE;
  else
    return 0;
}

static int by_operators(int yes) {
  int one = acc_on_device(acc_device_not_host) ? 0 : HOSTS_ONE;
  one *= yes && !acc_on_device(acc_device_not_host) && HOSTS_ONE;
  return one * !(acc_on_device(acc_device_nvidia) != 0 || !HOSTS_ONE);
}

static int by_early_return(void) {
  if (!acc_on_device(acc_device_host))
    return 0;
  int one = HOSTS_ONE;
  return one;
}

static int by_jumps(int yes) {
  int one = 0;
  for (int i = 0; i < yes; i++) {
    if (acc_on_device(acc_device_not_host))
      continue;
    one = HOSTS_ONE;
  }
  while (acc_on_device(acc_device_host) && one > 1)
    one -= HOSTS_ONE;
  if (acc_on_device(acc_device_host))
    goto host;
  return one;
host:
  return one * HOSTS_ONE;
}

static int by_switch(void) {
  switch (acc_on_device(acc_device_host)) {
  case 0:
    break;
  default:
    return HOSTS_ONE;
  }
  return 0;
}

static _Bool is_on_host(void) { return acc_on_device(acc_device_host); }

static int by_wrapper_and_variable(void) {
  int here = is_on_host();
  return here ? HOSTS_ONE : 0;
}

int main(void) {
  enum { WAYS = 8 };
  int ones[WAYS], yes = 1;
  acc_device_t host = acc_device_host, current = acc_device_current;
#pragma acc parallel loop copyout(ones)
  for (int way = 0; way < WAYS; way++) {
    int all[WAYS] = {by_if(),     by_operators(yes),         by_early_return(),  by_jumps(yes),
                     by_switch(), by_wrapper_and_variable(), acc_on_device(host)};
    if (acc_on_device(acc_device_host))
      all[WAYS - 1] = HOSTS_ONE;
    ones[way] = all[way] * acc_on_device(current) + !acc_on_device(acc_device_current);
  }
  acc_device_t type = acc_get_device_type();
  CHECK_EACH(way, WAYS, ones[way], type == acc_device_host || type == acc_device_multicore);
  return check_status();
}
