// Routines and declared variables that another file defines.
// with: files_library.c
// also: -O0 -g
#include "files.h"
#include "check.h"
#include <openacc.h>

enum { N = 40 };

static int offset(void) { return 7; }

static void calls(void) {
  int a[N], sums[4];
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = scaled(i) + offset() + swapped((struct pair){1, i}).a;
  CHECK_EACH(i, N, a[i], i * (i % 4 + 1) + 1007 + i);
#pragma acc parallel loop gang
  for (int j = 0; j < 4; j++)
    sums[j] = row_sum(a + j, 2);
  CHECK_EACH(j, 4, sums[j], a[j] + a[j + 1]);
}

static void gang_routine(void) {
  int a[N] = {0};
#pragma acc parallel num_gangs(6)
  increment_all(a, N);
  increment_all(a, N);
  CHECK_EACH(i, N, a[i], 2);
}

static void each_side_has_its_version(void) {
  int sim = acc_get_device_type() == acc_device_sim, seen[3];
  int separate = sim || acc_get_device_type() == acc_device_nvidia;
  set_factor(1, 50);
  factors[1] = 60;
#pragma acc serial
  seen[0] = scaled(1), seen[1] = factors[1], seen[2] = runs_on_sim();
  CHECK_EQ(seen[0], separate ? 1050 : 1060);
  CHECK_EQ(seen[1], separate ? 50 : 60);
  CHECK_EQ(!!seen[2], sim);
  CHECK_EQ(scaled(1), 1060);
  CHECK(!runs_on_sim());
}

int main(void) {
  calls();
  gang_routine();
  each_side_has_its_version();
  return check_status();
}
