// A region that reads errno gets what a routine of another file has set.
// devices: multicore
// flags: -acc=multicore
// with: errno_routine.c
#include "check.h"
#include <errno.h>

#pragma acc routine seq
double root(double x);

int main(void) {
  int error = 0;
  volatile double negative = -1;
  double x = negative;
#pragma acc serial copy(x, error)
  {
    errno = 0;
    x = root(x);
    error = errno;
  }
  CHECK_EQ(error, EDOM);
  return check_status();
}
