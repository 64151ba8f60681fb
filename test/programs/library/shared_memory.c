// On multicore, data clauses and routines move nothing.
// devices: multicore
#include "transfers.h"

int main(void) {
  int a[4] = {1}, never_entered[4] = {2};
  watch_transfers();
  CHECK(PRESENT(a) && acc_deviceptr(a) == a && acc_hostptr(a) == a);
  CHECK(acc_copyin(a, sizeof a) == a);
#pragma acc serial copyin(a) present(never_entered)
  a[0] += never_entered[0];
#pragma acc update self(never_entered)
#pragma acc exit data delete(a)
  CHECK_EQ(a[0], 3);
  CHECK_MOVED(0, 0);
  return check_status();
}
