// OpenACC and OpenMP see each other's data, within one file.
// flags: -Wno-acc-undeclared-global
// also: -O0 -g
// also: -flto
#include "transfers.h"
#include <omp.h>

enum { N = 10 };

static int on_both(const void *host) {
  int present = acc_is_present((void *)host, 1);
  CHECK_EQ(omp_target_is_present(host, omp_get_default_device()), present);
  CHECK(omp_get_mapped_ptr(host, omp_get_default_device()) == acc_deviceptr((void *)host));
  return present;
}

static void openacc_maps(void) {
  int a[N] = {1}, on_host = 1;
#pragma acc data copy(a)
  {
    a[0] = -1;
#pragma omp target map(present, alloc : a) map(from : on_host)
    a[0] += 10, on_host = omp_is_initial_device();
#pragma acc serial
    a[0] *= 2;
    // A data construct holds its data, whatever OpenMP deletes.
#pragma omp target exit data map(delete : a)
    CHECK(on_both(a) && a[0] == -1 && !on_host);
  }
  CHECK(!on_both(a));
  CHECK_EQ(a[0], 22);
  CHECK_MOVED(sizeof a, sizeof a);
}

static void openmp_maps(void) {
  int a[N] = {1}, *p = a;
#pragma omp target data map(tofrom : a)
  {
    a[0] = -1;
#pragma acc serial present(a)
    a[0] += 10;
#pragma acc serial
    p[0] *= 2;
    CHECK_MOVED(0, 0);
#pragma acc update self(a[0:1])
    CHECK(PRESENT(a) && a[0] == 22 && acc_hostptr(acc_deviceptr(a + 3)) == a + 3);
    CHECK_MOVED(0, sizeof a[0]);
  }
  CHECK(!on_both(a) && !on_both(a + 3));
}

static void either_ends_what_the_other_began(void) {
  int a[N] = {1};
  int *memory = acc_copyin(a, sizeof a);
#pragma acc serial
  a[0]++;
#pragma omp target exit data map(from : a)
  CHECK(!acc_hostptr(memory) && !on_both(a) && a[0] == 2);
#pragma omp target enter data map(to : a)
#pragma omp target
  a[0]++, a[N - 1]++;
#pragma acc exit data copyout(a[0:2], a[1:N - 1])
  CHECK(!on_both(a) && a[0] == 3 && a[N - 1] == 1);
  CHECK_MOVED(sizeof a, sizeof a);
}

static void section_of_openmp(void) {
  int a[N] = {0}, *p = a;
#pragma omp target data map(tofrom : a[4 : 2])
  {
    CHECK(!PRESENT(a) && !acc_is_present(a + 3, 2 * sizeof *a) &&
          acc_is_present(a + 4, 2 * sizeof *a));
#pragma acc serial
    p[4] = 1;
  }
#pragma omp target data map(tofrom : a[5 : 3])
#pragma acc serial
  a[7] = 2;
#pragma omp target data map(tofrom : p[1 : 2])
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (i * i == 4)
      p[i] = 3;
  CHECK(a[4] == 1 && a[7] == 2 && a[2] == 3);
  CHECK_MOVED(0, 0);
}

static void pointers_in_structs(void) {
  int data[N] = {0};
  struct {
    int n, *data;
  } s = {N, data}, *p = &s;
#pragma acc data copy(s, s.data[0:N])
#pragma omp target map(present, alloc : p[0 : 1])
  p->data[1] = p->n;
#pragma omp target data map(tofrom : s, s.data[0 : N])
  {
#pragma acc serial present(s.data[0:N])
    s.data[2] = s.n;
    // That region's detach leaves OpenMP's attachment.
#pragma omp target map(present, alloc : p[0 : 1])
    p->data[2]++;
  }
  CHECK(s.data == data && data[1] == N && data[2] == N + 1);
  forget_transfers();
}

static void members_and_mapped_memory(void) {
  struct {
    int n, fixed[N];
  } s = {3, {0}};
  int a[N] = {0};
  void *memory = acc_malloc(sizeof a);
  acc_map_data(a, memory, sizeof a);
#pragma acc data copy(s.fixed)
  {
    CHECK(on_both(a) && on_both(s.fixed) && !on_both(&s.n));
#pragma omp target map(present, alloc : a, s.fixed)
    s.fixed[1] = a[1] = 7;
#pragma omp target exit data map(from : a)
    CHECK(on_both(a) && a[1] == 0);
  }
  CHECK(s.fixed[1] == 7 && ON_DEVICE(a[1]) == 7);
  acc_unmap_data(a);
  acc_free(memory);
  CHECK(!on_both(a) && !on_both(s.fixed));
  forget_transfers();
}

static void device_pointers(void) {
  int a[N] = {0}, *p = a;
#pragma acc data copy(a)
#pragma acc host_data use_device(p)
#pragma omp target is_device_ptr(p)
  p[0] = 1;
#pragma omp target data map(tofrom : a) use_device_ptr(p)
#pragma acc serial deviceptr(p)
  p[0]++;
  CHECK_EQ(a[0], 2);
  forget_transfers();
}

int counter = 5;
#pragma omp declare target(counter)

#pragma acc routine seq
static int next_count(void) { return ++counter; }

static void variable_of_openmp(void) {
  int seen;
#pragma acc serial copyout(seen)
  seen = next_count();
  CHECK(seen == 6 && counter == 5);
#pragma omp target update from(counter)
  CHECK_EQ(counter, 6);
}

static void shutdown_leaves_the_data_of_openmp(void) {
  int ours[N] = {0}, theirs[N] = {0};
#pragma acc enter data copyin(ours)
#pragma acc enter data copyin(ours)
#pragma omp target enter data map(to : theirs)
  CHECK(on_both(ours) && on_both(theirs));
  acc_shutdown(acc_device_omptarget);
  CHECK(!on_both(ours) && on_both(theirs));
}

int main(void) {
  watch_transfers();
  openacc_maps();
  openmp_maps();
  either_ends_what_the_other_began();
  section_of_openmp();
  pointers_in_structs();
  members_and_mapped_memory();
  device_pointers();
  variable_of_openmp();
  shutdown_leaves_the_data_of_openmp();
  return check_status();
}
