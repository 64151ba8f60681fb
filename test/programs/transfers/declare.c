// The declare directive at file and function scope (2.13).
// devices: sim omptarget nvidia
#include "transfers.h"

enum { N = 10 };

int created[N] = {1}, copied = 2, resident[N], linked[N], undeclared = 3;
static int *heap, *device;
#pragma acc declare create(created, heap) copyin(copied)
#pragma acc declare device_resident(resident) link(linked) deviceptr(device)

#pragma acc routine seq
static int read_declared(void) { return created[0] + copied; }

#pragma acc routine seq
static void add_to_linked(int n) { linked[0] += n; }

#pragma acc routine seq
static int read_heap(int i) { return heap[i]; }

static void file_scope(void) {
  int seen;
  CHECK(PRESENT(created) && PRESENT(copied) && !PRESENT(linked));
  CHECK_EQ(ON_DEVICE(copied), 2);
  forget_transfers();
  created[0] = 10, copied = -1;
#pragma acc update device(created[0:1])
#pragma acc serial copyout(seen) default(none)
  {
    copied++;
    seen = read_declared();
  }
  CHECK_MOVED(sizeof(int), sizeof seen);
  CHECK(seen == 13 && copied == -1);
#pragma acc exit data copyout(created) finalize
  CHECK(PRESENT(created));
  CHECK_MOVED(0, 0);
}

static void on_every_device(void) {
  acc_set_device_num(acc_get_num_devices(acc_get_device_type()) - 1, acc_get_device_type());
  CHECK(PRESENT(created) && PRESENT(copied));
  acc_set_device_num(0, acc_get_device_type());
  forget_transfers();
}

static void device_resident(void) {
  int seen;
#pragma acc serial
  resident[1] = 8;
#pragma acc serial copyout(seen)
  seen = resident[1];
  CHECK_EQ(seen, 8);
  CHECK_MOVED(0, sizeof seen);
}

static void link_clause(void) {
  for (int round = 1; round <= 2; round++) {
#pragma acc data copy(linked)
    {
#pragma acc serial
      add_to_linked(5);
      CHECK_EQ(linked[0], 5 * (round - 1));
    }
    CHECK_EQ(linked[0], 5 * round);
    CHECK_MOVED(sizeof linked, sizeof linked);
  }
}

static void declared_pointers(void) {
  int data[N] = {0, 6}, seen;
  heap = data;
  device = acc_malloc(sizeof *device);
#pragma acc enter data copyin(heap[0:N])
  data[1] = -1;
#pragma acc serial
  *device = read_heap(1) + heap[1];
#pragma acc exit data delete(heap[0:N])
  CHECK_MOVED(sizeof data, 0);
  acc_memcpy_from_device(&seen, device, sizeof seen);
  CHECK_EQ(seen, 12);
  acc_free(device);
  forget_transfers();
}

static int read_undeclared(void) { return undeclared; }

static void undeclared_global_in_a_routine(void) {
  int seen;
#pragma acc data copyin(undeclared)
  {
    undeclared = 4;
#pragma acc serial copyout(seen)
    seen = read_undeclared();
  }
  CHECK_EQ(seen, 3);
  forget_transfers();
}

static int use_parameters(int *both, const int *in, int *out, int *here) {
  int scratch[N], local[N];
#pragma acc declare copy(both[0:1]) copyin(readonly: in[0:2]) copyout(out[0:4]) present(here[0:1])
#pragma acc declare create(scratch) device_resident(local)
  CHECK_MOVED(3 * sizeof(int), 0);
  CHECK(PRESENT(scratch));
#pragma acc serial
  {
    local[0] = scratch[0] = in[1] + here[0];
    out[0] = scratch[0];
    both[0] += local[0];
  }
  CHECK_MOVED(0, 0);
  if (both[0] == 1)
    return 1;
  return 0;
}

static void function_scope(void) {
  int both[1] = {1}, in[2] = {0, 20}, out[4], here[1] = {300};
#pragma acc data copyin(here)
  {
    forget_transfers();
    CHECK_EQ(use_parameters(both, in, out, here), 1);
  }
  CHECK_MOVED(0, 5 * sizeof(int));
  CHECK(both[0] == 321 && out[0] == 320 && !PRESENT(both) && !PRESENT(in));
}

static int count_on_the_device(void) {
  static int calls = 10;
  int seen;
#pragma acc declare copyin(calls)
#pragma acc serial copyout(seen)
  seen = ++calls;
  return seen;
}

static void static_local(void) {
  CHECK_EQ(count_on_the_device(), 11);
  CHECK_EQ(count_on_the_device(), 12);
}

int main(void) {
  watch_transfers();
  file_scope();
  on_every_device();
  device_resident();
  link_clause();
  declared_pointers();
  undeclared_global_in_a_routine();
  function_scope();
  static_local();
  return check_status();
}
