// What moves for variables that no data clause names (2.6.2).
// devices: sim omptarget nvidia
#include "transfers.h"

enum { N = 10 };

static void aggregates_are_copied(void) {
  int a[N] = {0}, scalar = 3, only_measured[100];
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] += scalar + sizeof only_measured;
  CHECK_MOVED(sizeof a, sizeof a);
}

static void constants_do_not_come_back(void) {
  static const int table[N] = {4};
  int out = 0;
#pragma acc serial copyout(out)
  out = table[0];
  CHECK_EQ(out, 4);
  CHECK_EQ(downloaded, sizeof out);
  forget_transfers();
}

static void scalars_of_kernels_and_reductions(void) {
  long x = 1;
#pragma acc kernels
  x++;
  CHECK_MOVED(sizeof x, sizeof x);
#pragma acc parallel loop reduction(+:x)
  for (int i = 0; i < N; i++)
    x++;
  CHECK_MOVED(sizeof x, sizeof x);
}

static void present_reduction_stays_on_the_device(void) {
  int sum = 1;
#pragma acc enter data copyin(sum)
  sum = -1;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < N; i++)
    sum++;
  CHECK_EQ(sum, -1);
  CHECK_EQ(ON_DEVICE(sum), N + 1);
#pragma acc exit data delete(sum)
  CHECK_MOVED(sizeof sum, 0);
}

static void private_copies_ignore_the_device_copy(void) {
  int a[N] = {1}, scratch[N], seen = 0;
#pragma acc parallel num_gangs(1) private(scratch)
  scratch[0] = 0, (void)scratch[0];
  CHECK_MOVED(0, 0);
#pragma acc data copyin(a)
  {
    a[0] = 2;
#pragma acc serial firstprivate(a) copyout(seen)
    seen = a[0]++;
    CHECK(seen == 2 && a[0] == 2 && ON_DEVICE(a[0]) == 1);
  }
  CHECK_EQ(downloaded, sizeof seen);
  forget_transfers();
}

static void present_data_does_not_move(void) {
  int a[N] = {0}, *p = a;
#pragma acc enter data create(zero: a)
#pragma acc serial
  a[0]++, p[0]++;
#pragma acc serial default(present)
  a[0]++;
  CHECK_MOVED(0, 0);
  CHECK(a[0] == 0 && ON_DEVICE(a[0]) == 3);
#pragma acc exit data delete(a)
}

static void visible_section_stands_for_the_array(void) {
  int a[N] = {0};
#pragma acc data copy(a[4:2])
#pragma acc serial
  a[5] = 1;
  CHECK_MOVED(2 * sizeof a[0], 2 * sizeof a[0]);
  CHECK_EQ(a[5], 1);
}

int main(void) {
  watch_transfers();
  aggregates_are_copied();
  constants_do_not_come_back();
  scalars_of_kernels_and_reductions();
  present_reduction_stays_on_the_device();
  private_copies_ignore_the_device_copy();
  present_data_does_not_move();
  visible_section_stands_for_the_array();
  return check_status();
}
