// The if, self and device_type clauses of compute constructs.
#include "check.h"
#include <openacc.h>

static int on_sim(void) { return acc_get_device_type() == acc_device_sim; }

#define ON_ACCELERATOR (acc_on_device(acc_device_sim) || acc_on_device(acc_device_nvidia))

static void where_regions_run(void) {
  int is_accelerator = on_sim() || acc_get_device_type() == acc_device_nvidia;
  for (int yes = 0; yes < 2; yes++) {
    int ran[7];
#pragma acc parallel num_gangs(1) if(yes)
    ran[0] = ON_ACCELERATOR;
#pragma acc serial self(yes)
    ran[1] = ON_ACCELERATOR;
#pragma acc kernels self
    ran[2] = ON_ACCELERATOR;
#pragma acc serial if(yes) self(0)
    ran[3] = ON_ACCELERATOR;
#pragma acc serial if(0)
    ran[4] = ON_ACCELERATOR;
#pragma acc serial if(yes * 0x100000000)
    ran[5] = acc_on_device(acc_device_not_host) && !acc_on_device(acc_device_multicore);
#pragma acc serial if(!yes) self(0)
    ran[6] = ON_ACCELERATOR;
    int expected[7] = {yes, !yes, 0, yes, 0, yes, !yes};
    CHECK_EACH(i, 7, !!ran[i], expected[i] && is_accelerator);
  }
  CHECK(acc_on_device(acc_device_host));
  CHECK(!acc_on_device(acc_device_not_host));
}

static void clauses_still_hold_on_the_host(void) {
  int never = 0, sum = 5, kept = 1, scratch = 2, a[100];
#pragma acc parallel loop if(never) reduction(+:sum) firstprivate(kept) private(scratch) present(a)
  for (int i = 0; i < 100; i++) {
    scratch = kept + i;
    a[i] = scratch;
    sum += scratch;
  }
  CHECK_EQ(sum, 5055);
  CHECK_EACH(i, 100, a[i], i + 1);
}

static void gangs_by_device_type(void) {
  int named = 0, fallback = 0, starred = 0, listed = 0;
#pragma acc parallel reduction(+:named) num_gangs(2) device_type(sim) num_gangs(3) device_type(multicore) num_gangs(4)
  named++;
#pragma acc parallel reduction(+:fallback) num_gangs(2) device_type(nvidia) num_gangs(9) dtype(sim) num_workers(2)
  fallback++;
#pragma acc parallel reduction(+:starred) num_gangs(2) device_type(*) num_gangs(5) device_type(sim) vector_length(4)
  starred++;
#pragma acc parallel reduction(+:listed) device_type(nvidia, sim, multicore) num_gangs(6)
  listed++;
  int on_gpu = acc_get_device_type() == acc_device_nvidia;
  CHECK_EQ(named, on_sim() ? 3 : on_gpu ? 2 : 4);
  CHECK_EQ(fallback, on_gpu ? 9 : 2);
  CHECK_EQ(starred, on_sim() ? 2 : 5);
  CHECK_EQ(listed, 6);
}

static void loops_by_device_type(void) {
  int hits[10] = {0}, grid[4][5] = {{0}};
#pragma acc parallel num_gangs(3)
#pragma acc loop device_type(sim) seq device_type(*) gang
  for (int i = 0; i < 10; i++) {
#pragma acc atomic
    hits[i]++;
  }
#pragma acc parallel loop device_type(sim) collapse(2) device_type(multicore) tile(2, 2)
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 5; i++)
      grid[j][i]++;
  CHECK_EACH(i, 10, hits[i], on_sim() ? 3 : 1);
  CHECK_EACH(n, 20, grid[n / 5][n % 5], 1);
}

static void queues_by_device_type(void) {
  int a[1] = {0};
#pragma acc data copy(a) device_type(nvidia) async(9)
  {
#pragma acc serial device_type(sim) async(1) device_type(*) async(2)
    a[0] = 1;
#pragma acc update self(a) device_type(sim) wait(1) device_type(*) wait(2)
    CHECK_EQ(a[0], 1);
  }
}

int main(void) {
  where_regions_run();
  clauses_still_hold_on_the_host();
  gangs_by_device_type();
  loops_by_device_type();
  queues_by_device_type();
  return check_status();
}
