// An exception that leaves a data construct ends it. One that is thrown in a region stops the
// program.
// fails: exceptions.cpp:35: error: an exception is thrown here
#include "check.h"
#include <openacc.h>

static int a[8];

static void fail_inside_data() {
#pragma acc data copyout(a)
  {
#pragma acc parallel loop
    for (int i = 0; i < 8; i++)
      a[i] = i;
    throw 3;
  }
}

int main() {
  try {
    fail_inside_data();
  } catch (int thrown) {
    CHECK_EQ(thrown, 3);
  }
  CHECK_EACH(i, 8, a[i], i);
  CHECK(acc_get_device_type() == acc_device_multicore || !acc_is_present(a, sizeof a));
  if (check_status())
    return 2;

  // The first time, the throw is not reached.
  for (int limit = 8; limit > 6; limit--) {
#pragma acc parallel loop
    for (int i = 0; i < 8; i++)
      if (a[i] >= limit)
        throw i;
  }
}
