// The structured and dynamic reference counters (2.6.7), and the update directive.
// devices: sim omptarget nvidia
#include "transfers.h"

enum { N = 10 };

static void dynamic_counter(void) {
  int a[N] = {0};
#pragma acc enter data copyin(a)
#pragma acc enter data copyin(a[2:3])
  acc_copyin(a, sizeof a);
  CHECK_MOVED(sizeof a, 0);
#pragma acc exit data copyout(a)
  acc_delete(a, sizeof a);
  CHECK_MOVED(0, 0);
  CHECK(PRESENT(a));
#pragma acc exit data copyout(a)
  CHECK_MOVED(0, sizeof a);
  CHECK(!PRESENT(a));
#pragma acc exit data copyout(a)
  CHECK_MOVED(0, 0);
}

static void finalize(void) {
  int a[N] = {0};
  for (int i = 0; i < 3; i++) {
#pragma acc enter data create(zero: a)
  }
#pragma acc exit data copyout(a) finalize
  CHECK_MOVED(0, sizeof a);
  CHECK(!PRESENT(a));
}

static void dynamic_exit_in_a_structured_region(void) {
  int a[N] = {0};
#pragma acc data copy(a)
  {
    forget_transfers();
#pragma acc enter data copyin(a)
#pragma acc exit data copyout(a) finalize
#pragma acc exit data delete(a)
    acc_delete(a, sizeof a);
    acc_copyout_finalize(a, sizeof a);
    CHECK_MOVED(0, 0);
    CHECK(PRESENT(a));
  }
  CHECK_MOVED(0, sizeof a);
  CHECK(!PRESENT(a));
}

static void dynamic_lifetime_outlasts_the_region(void) {
  int a[N] = {0};
#pragma acc data copy(a)
  {
#pragma acc enter data create(a)
  }
  CHECK_MOVED(sizeof a, 0);
  CHECK(PRESENT(a));
#pragma acc data copyin(a)
  {
#pragma acc exit data copyout(a)
  }
  CHECK_MOVED(0, 0);
  CHECK(!PRESENT(a));
}

static void last_exit_of_a_part(void) {
  int a[N] = {0};
#pragma acc enter data create(zero: a)
#pragma acc exit data copyout(a[2:3])
  CHECK_MOVED(0, 3 * sizeof a[0]);
  CHECK(!PRESENT(a[0]));
}

static void update(void) {
  int a[N] = {0}, absent[N] = {0};
#pragma acc data create(zero: a)
  {
    FILL(i, N, a, i);
#pragma acc update device(a[2:3], a[8])
    CHECK_MOVED(4 * sizeof a[0], 0);
#pragma acc update self(a[0:5]) host(a[5:])
    CHECK_MOVED(0, sizeof a);
    CHECK_EACH(i, N, a[i], (i >= 2 && i < 5) || i == 8 ? i : 0);
#pragma acc update device(absent, a[0:1]) if_present
    CHECK_MOVED(sizeof a[0], 0);
#pragma acc update self(a[3:0])
    CHECK_MOVED(0, 0);
  }
}

static void updates_run_in_order(void) {
  int x = 1;
#pragma acc data copyin(x)
  {
    x = 2;
#pragma acc update self(x) device(x)
    CHECK_EQ(x, 1);
    x = 3;
#pragma acc update device(x) self(x)
    CHECK_EQ(x, 3);
  }
  CHECK_MOVED(3 * sizeof x, 2 * sizeof x);
}

static void update_with_gaps(void) {
  int grid[4][N] = {{0}}, first[N] = {0}, second[N] = {0}, *rows[2] = {first, second};
#pragma acc data copyin(grid, rows[0:2][0:N])
  {
    forget_transfers();
    for (int j = 0; j < 4; j++)
      FILL(i, N, grid[j], 1);
#pragma acc update device(grid[1:2][3:4])
    CHECK_MOVED(8 * sizeof(int), 0);
    CHECK_EACH(n, 4 * N, ON_DEVICE(grid[n / N][n % N]), n / N % 3 && n % N >= 3 && n % N < 7);
    first[1] = second[2] = second[3] = 5;
#pragma acc update self(rows[0:2][1:2])
    CHECK_MOVED(0, 4 * sizeof(int));
    CHECK(first[1] == 0 && second[2] == 0 && second[3] == 5 && rows[1] == second);
  }
}

static void update_of_members(void) {
  int data[N] = {0};
  struct {
    int n, *data;
  } s = {N, data};
#pragma acc data copyin(s, s.data[0:N])
  {
    forget_transfers();
    s.n = 2, data[1] = 3;
#pragma acc update device(s.n, s.data[0:s.n])
    CHECK_MOVED(3 * sizeof(int), 0);
    CHECK(ON_DEVICE(s.n) == 2 && ON_DEVICE(data[1]) == 3);
    CHECK(ON_DEVICE(s.data) == acc_deviceptr(data));
  }
}

int main(void) {
  watch_transfers();
  dynamic_counter();
  finalize();
  dynamic_exit_in_a_structured_region();
  dynamic_lifetime_outlasts_the_region();
  last_exit_of_a_part();
  update();
  updates_run_in_order();
  update_with_gaps();
  update_of_members();
  return check_status();
}
