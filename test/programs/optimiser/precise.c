// A pragma takes back the liberties of -ffast-math within its block.
// flags: -ffast-math -march=native
#include "check.h"

static __attribute__((noinline)) double error_of_sum(double large, double small) {
#pragma float_control(precise, on)
  double error;
#pragma acc serial copyout(error)
  error = ((large + small) - large) - small;
  return error;
}

static double unfused(double x) {
#pragma clang fp contract(off) reassociate(off)
  return x * x - 1;
}

int main(void) {
  volatile double large = 0x1p60, near_one = 1 + 0x1p-30;
  double x = near_one, got;
  CHECK_EQ(error_of_sum(large, 1), -1);
#pragma acc serial copyout(got)
  got = unfused(x);
  CHECK_EQ(got, 0x1p-29);
  return check_status();
}
