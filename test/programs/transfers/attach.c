// Attachment counters, and the attach and detach that data clauses imply (2.6.8).
// devices: sim omptarget nvidia
#include "transfers.h"

enum { N = 10 };

static int first[N], second[N];
static struct {
  int n, *data;
} s = {N, first};

static int attached(void) { return ON_DEVICE(s.data) == acc_deviceptr(s.data); }
static int detached(void) { return ON_DEVICE(s.data) == s.data; }

static void counted(void) {
#pragma acc data copyin(s, first)
  {
    forget_transfers();
    CHECK(detached());
#pragma acc enter data attach(s.data)
    acc_attach((void **)&s.data);
    CHECK(attached());
#pragma acc exit data detach(s.data)
    CHECK(attached());
    acc_detach((void **)&s.data);
    CHECK(detached());
#pragma acc exit data detach(s.data)
#pragma acc data attach(s.data)
    CHECK(attached());
    CHECK(detached());
  }
  CHECK_MOVED(0, 0);
}

static void finalized(void) {
#pragma acc data copyin(s, first)
  {
#pragma acc enter data attach(s.data)
#pragma acc enter data attach(s.data)
#pragma acc exit data detach(s.data) finalize
    CHECK(detached());
    acc_attach_async((void **)&s.data, 1);
    acc_attach_async((void **)&s.data, 1);
    acc_attach_async((void **)&s.data, 1);
    acc_detach_async((void **)&s.data, 1);
    acc_wait(1);
    CHECK(attached());
    acc_detach_finalize_async((void **)&s.data, 1);
    acc_wait(1);
    CHECK(detached());
    acc_attach((void **)&s.data);
    acc_detach_finalize((void **)&s.data);
    CHECK(detached());
  }
  forget_transfers();
}

static void implied_by_data_clauses(void) {
#pragma acc enter data copyin(s)
#pragma acc enter data create(s.data[0:N])
  CHECK(attached());
#pragma acc data present(s.data[0:N])
  CHECK(attached());
  CHECK(attached());
#pragma acc exit data delete(s.data[0:N])
  CHECK(detached());
#pragma acc data copyin(s.data[4:2])
  CHECK(ON_DEVICE(s.data) + 4 == acc_deviceptr(first + 4));
  CHECK(detached());
#pragma acc exit data delete(s)
  CHECK_MOVED(sizeof s + 2 * sizeof(int), 0);
}

static void new_target(void) {
#pragma acc data copyin(s, first, second)
  {
#pragma acc enter data attach(s.data)
#pragma acc enter data attach(s.data)
    s.data = second;
#pragma acc enter data attach(s.data)
    CHECK(attached());
#pragma acc exit data detach(s.data)
    CHECK(detached());
    s.data = first;
  }
  forget_transfers();
}

static void absent_target_is_left_alone(void) {
#pragma acc data copyin(s)
#pragma acc data attach(s.data)
  CHECK(detached());
  CHECK_MOVED(sizeof s, 0);
}

static void host_never_gets_a_device_address(void) {
#pragma acc enter data copyin(s, s.data[0:N])
#pragma acc serial
  s.n = s.data[0] = 7;
#pragma acc exit data copyout(s)
  CHECK(s.data == first && s.n == 7);
#pragma acc exit data copyout(s.data[0:N])
  CHECK_EQ(first[0], 7);
  CHECK_MOVED(sizeof s + sizeof first, sizeof s + sizeof first);
}

int main(void) {
  watch_transfers();
  counted();
  finalized();
  implied_by_data_clauses();
  new_target();
  absent_target_is_left_alone();
  host_never_gets_a_device_address();
  return check_status();
}
