// bind and nohost, which take effect on a device other than the host.
// devices: sim nvidia
// with: bind_library.c
#include "check.h"
#include <openacc.h>

#pragma acc routine seq nohost
int device_only(int n) { return n + 100; }

#pragma acc routine seq
int device_version(int n) { return n + 200; }

#pragma acc routine seq
int in_another_file(int n);

#pragma acc routine seq bind(device_only)
static int by_name(int n) { return n; }

#pragma acc routine seq bind("device_version")
static int by_string(int n) { return n; }

static int by_declaration(int n);
#pragma acc routine(by_declaration) seq bind(in_another_file)
static int by_declaration(int n) { return n; }

#pragma acc routine seq device_type(nvidia) bind(device_only) device_type(sim) bind(device_version)
static int by_device(int n) { return n; }

#pragma acc routine seq
static int indirectly(int n) { return by_name(n); }

static void on_the_device(void) {
  int out[5], want[5] = {101, 202, 303, 204, 105};
  if (acc_get_device_type() != acc_device_sim)
    want[3] = 104;
#pragma acc serial
  {
    out[0] = by_name(1);
    out[1] = by_string(2);
    out[2] = by_declaration(3);
    out[3] = by_device(4);
    out[4] = indirectly(5);
  }
  CHECK_EACH(i, 5, out[i], want[i]);
}

static void on_the_host(void) {
  int never = 0, out[1];
#pragma acc serial if(never)
  out[0] = by_name(1);
  CHECK_EQ(out[0], 1);
  CHECK_EQ(by_name(1) + by_string(1) + by_declaration(1) + by_device(1) + indirectly(1), 5);
}

int main(void) {
  on_the_device();
  on_the_host();
  return check_status();
}
