// The routines that manage memory work together with directives.
// devices: sim nvidia
#include "transfers.h"

enum { N = 10 };

static void add(int *p, int n, int queue) {
#pragma acc parallel loop present(p[0:N]) async(queue)
  for (int i = 0; i < N; i++)
    p[i] += n;
}

static void copies(void) {
  int a[N] = {0}, *device = acc_copyin(a, sizeof a);
  CHECK(device != a && acc_deviceptr(a + 3) == device + 3 && acc_hostptr(device + 3) == a + 3);
  CHECK(acc_pcopyin(a, sizeof a) == device && acc_present_or_copyin(a, sizeof a) == device);
  CHECK(acc_pcreate(a, sizeof a) == device && acc_present_or_create(a, sizeof a) == device);
  CHECK_MOVED(sizeof a, 0);
  add(a, 1, acc_async_sync);
  acc_update_self(a, sizeof a[0]);
  CHECK(a[0] == 1 && a[1] == 0);
  acc_update_device(a + 1, sizeof a[0]);
  acc_copyout(a, sizeof a);
  CHECK_MOVED(sizeof a[0], sizeof a[0]);
  acc_copyout_finalize(a, sizeof a);
  CHECK_MOVED(0, sizeof a);
  CHECK(a[1] == 0 && a[2] == 1 && !acc_deviceptr(a) && !acc_hostptr(device));
  acc_create(a, sizeof a), acc_create(a, sizeof a);
  acc_delete_finalize(a, sizeof a);
  CHECK(!PRESENT(a));
  CHECK_MOVED(0, 0);
}

static void queued_copies(void) {
  int a[N] = {0}, b[N] = {5};
  acc_copyin_async(a, sizeof a, 1);
  acc_create_async(b, sizeof b, 1);
  acc_update_device_async(b, sizeof b, 1);
  add(a, 1, 1), add(b, 2, 1);
  acc_update_self_async(b, sizeof b, 1);
  acc_copyout_async(a, sizeof a, 1);
  acc_delete_async(b, sizeof b, 1);
  acc_copyin_async(a, sizeof a, 1), acc_copyin_async(a, sizeof a, 1);
  add(a, 10, 1);
  acc_copyout_finalize_async(a, sizeof a, 1);
  acc_create_async(b, sizeof b, 1), acc_create_async(b, sizeof b, 1);
  acc_delete_finalize_async(b, sizeof b, 1);
  acc_wait_all();
  CHECK(a[0] == 11 && b[0] == 7 && !PRESENT(a) && !PRESENT(b));
  CHECK_MOVED(3 * sizeof a, 3 * sizeof a);
}

static void mapping(void) {
  int a[N] = {1}, out[N], *device = acc_malloc(sizeof a), *other = acc_malloc(sizeof a);
  acc_memcpy_to_device(device, a, sizeof a);
  acc_map_data(a, device, sizeof a);
  forget_transfers();
#pragma acc serial copy(a)
  a[0]++;
  CHECK_MOVED(0, 0);
  acc_unmap_data(a);
  CHECK(!PRESENT(a) && a[0] == 1);
  acc_memcpy_device(other, device, sizeof a);
  acc_memcpy_from_device(out, other, sizeof a);
  CHECK_EQ(out[0], 2);
  acc_memcpy_to_device_async(device, a, sizeof a, 2);
  acc_memcpy_device_async(other, device, sizeof a, 2);
  acc_memcpy_from_device_async(out, other, sizeof a, 2);
  acc_wait(2);
  CHECK_EQ(out[0], 1);
  acc_free(device), acc_free(other), acc_free(NULL);
  CHECK(!acc_malloc(0));
}

static size_t free_memory(void) {
  return acc_get_property(0, acc_device_current, acc_property_free_memory);
}

static void regions_release_their_memory(void) {
  static char block[1 << 16];
  size_t before = free_memory();
#pragma acc data create(block)
  CHECK(free_memory() <= before - sizeof block);
#pragma acc serial firstprivate(block)
  block[0]++;
  CHECK_EQ(free_memory(), before);
}

static void many_entries(void) {
  enum { COUNT = 20000 };
  static int cells[COUNT][2];
  for (int i = 0; i < COUNT; i++) {
#pragma acc enter data copyin(cells[i][0:1])
  }
  CHECK_EACH(i, COUNT, PRESENT(cells[i][0]) && !PRESENT(cells[i][1]), 1);
  for (int i = 0; i < COUNT; i++) {
#pragma acc exit data delete(cells[i * 7 % COUNT][0:1])
  }
  CHECK_EACH(i, COUNT, PRESENT(cells[i][0]), 0);
}

int main(void) {
  watch_transfers();
  copies();
  queued_copies();
  mapping();
  regions_release_their_memory();
  many_entries();
  return check_status();
}
