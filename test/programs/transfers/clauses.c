// Each data clause moves what it says and no more (2.7).
// devices: sim omptarget nvidia
// flags: -Wno-acc-repeated-variable
#include "transfers.h"

enum { N = 10 };

static void on_a_compute_construct(void) {
  char both[1] = {1}, in[2] = {2}, out[4] = {3}, scratch[8] = {4}, fixed[16] = {5};
#pragma acc serial copy(both) copyin(in) copyout(out) create(scratch) copyin(readonly: fixed)
  {
    scratch[0] = in[0] + fixed[0];
    out[0] = both[0] + scratch[0];
    both[0] = in[0] = 9;
  }
  CHECK_MOVED(1 + 2 + 16, 1 + 4);
  CHECK(both[0] == 9 && in[0] == 2 && out[0] == 8 && scratch[0] == 4);
  CHECK(!PRESENT(both) && !PRESENT(in) && !PRESENT(out) && !PRESENT(scratch));
}

static void on_a_data_construct(void) {
  int a[N] = {1};
#pragma acc data copy(a)
  {
    CHECK_MOVED(sizeof a, 0);
    a[0] = 2;
#pragma acc serial copy(a)
    a[0] += 10;
#pragma acc kernels copyout(a)
    a[0] += 10;
#pragma acc serial present(a[0:1])
    a[0] += 10;
    CHECK_MOVED(0, 0);
    CHECK_EQ(a[0], 2);
  }
  CHECK_MOVED(0, sizeof a);
  CHECK_EQ(a[0], 31);
}

static void sections_and_members(void) {
  short a[N] = {0}, grid[N][N] = {{0}};
  struct {
    char before[100];
    int row[N];
  } s = {0};
#pragma acc data copy(a[2:3]) copyin(grid[4:2][0:N]) copyout(s.row[2])
  {
    CHECK(PRESENT(a[2]) && PRESENT(a[4]) && !PRESENT(a[1]) && !PRESENT(a[5]));
    CHECK(PRESENT(grid[5]) && !PRESENT(grid[6][0]));
    CHECK(PRESENT(s.row[2]) && !PRESENT(s.row[3]) && !PRESENT(s.before));
  }
  CHECK_MOVED(3 * sizeof a[0] + 2 * sizeof grid[0], 3 * sizeof a[0] + sizeof s.row[0]);
}

static void rows_through_pointers(void) {
  int first[N] = {0}, second[N] = {0}, *rows[2] = {first, second};
#pragma acc data copyout(rows[0:2][1:3])
  {
    CHECK(PRESENT(first[1]) && PRESENT(second[3]) && !PRESENT(first[0]) && !PRESENT(second[4]));
    CHECK(ON_DEVICE(rows[1]) + 1 == acc_deviceptr(second + 1));
  }
  // The table itself may move as well.
  CHECK(uploaded <= sizeof rows);
  CHECK(downloaded == 6 * sizeof(int) || downloaded == 6 * sizeof(int) + sizeof rows);
  CHECK(rows[0] == first && rows[1] == second && !PRESENT(rows[0]) && !PRESENT(first[1]));
  forget_transfers();
}

static void one_variable_twice(void) {
  int a[N] = {1};
#pragma acc serial copyin(a) copyout(a)
  a[0]++;
  CHECK_MOVED(sizeof a, sizeof a);
  CHECK_EQ(a[0], 2);
}

static void fresh_memory(void) {
  int zeroed[N] = {1}, out[N] = {1}, poisoned[N] = {0};
#pragma acc data create(zero: zeroed) copyout(zero: out) create(poisoned)
  {
    CHECK_EACH(i, N, ON_DEVICE(zeroed[i]), 0);
    if (acc_get_device_type() == acc_device_sim)
      CHECK_EACH(i, N, ON_DEVICE(poisoned[i]) != 0, 1);
#pragma acc serial
    out[1] += 5;
    // Present data is not zeroed again.
#pragma acc serial create(zero: out)
    out[1] += 5;
  }
  CHECK_MOVED(0, sizeof out);
  CHECK(zeroed[0] == 1 && out[0] == 0 && out[1] == 10);
}

static void always(void) {
  int a[N] = {0};
#pragma acc data create(a)
  {
    a[0] = 1;
#pragma acc serial copy(always: a)
    a[0] += 10;
    CHECK_MOVED(sizeof a, sizeof a);
#pragma acc serial copy(alwaysin: a[0:2])
    a[0] += 100;
    CHECK_MOVED(2 * sizeof a[0], 0);
    CHECK_EQ(a[0], 11);
#pragma acc serial copy(alwaysout: a[0:1])
    a[0] += 1000;
    CHECK_MOVED(0, sizeof a[0]);
    CHECK_EQ(a[0], 1111);
#pragma acc enter data copyin(always: a)
    CHECK_MOVED(sizeof a, 0);
#pragma acc exit data copyout(always: a)
    CHECK_MOVED(0, sizeof a);
#pragma acc serial copyin(alwaysin, readonly: a)
    (void)a[0];
    CHECK_MOVED(sizeof a, 0);
  }
#pragma acc serial copy(always: a)
  a[0]++;
  CHECK_MOVED(sizeof a, sizeof a);
}

static void conditions(void) {
  int a[N] = {0}, on = 0;
#pragma acc data copy(a) if(on)
  {
    CHECK(!PRESENT(a));
    on = 1;
  }
#pragma acc enter data copyin(a) if(!on)
#pragma acc update self(a) if(0)
#pragma acc serial copy(a) if(!on)
  a[0]++;
#pragma acc serial copy(a) self
  a[0]++;
  CHECK_MOVED(0, 0);
#pragma acc data copy(a) if(on)
  {
    on = 0;
#pragma acc serial present(a) if(on)
    a[0] = 50;
    CHECK(a[0] == 50 && ON_DEVICE(a[0]) == 2);
  }
  CHECK_MOVED(sizeof a, sizeof a);
#pragma acc enter data create(a) if(1)
#pragma acc exit data delete(a) if(on)
  CHECK(PRESENT(a));
#pragma acc exit data delete(a) if(!on)
  CHECK(!PRESENT(a));
}

static void false_condition_evaluates_no_section(void) {
  struct {
    int *data, n;
  } *null = NULL;
#pragma acc enter data copyin(null->data[0:null->n]) if(null != NULL)
  CHECK_MOVED(0, 0);
  CHECK(!null);
}

static void no_create(void) {
  int a[N] = {0};
#pragma acc data no_create(a)
  CHECK(!PRESENT(a));
#pragma acc enter data create(a)
#pragma acc data no_create(a)
  {
#pragma acc exit data copyout(a)
    CHECK(PRESENT(a));
  }
  CHECK(!PRESENT(a));
  CHECK_MOVED(0, 0);
}

int main(void) {
  watch_transfers();
  on_a_compute_construct();
  on_a_data_construct();
  sections_and_members();
  rows_through_pointers();
  one_variable_twice();
  fresh_memory();
  always();
  conditions();
  false_condition_evaluates_no_section();
  no_create();
  return check_status();
}
