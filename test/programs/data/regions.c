// Data regions of every kind end properly however they are left, and the old clause names work.
// also: -O0 -g
#include "check.h"
#include <openacc.h>

enum { N = 4 };

static int add_then_return(int *a) {
#pragma acc data copy(a[0:N])
  {
#pragma acc serial
    a[0]++;
    return 7;
  }
}

static void early_exits(void) {
  int a[N] = {0};
  CHECK_EQ(add_then_return(a), 7);
  for (int i = 0;; i++) {
#pragma acc data copy(a)
    {
#pragma acc serial
      a[1]++;
      if (i == 0)
        continue;
      break;
    }
  }
#pragma acc data copy(a[2:1])
#pragma acc data copy(a[3:1])
  {
#pragma acc serial present(a[2:1])
    a[2] = 3;
#pragma acc serial present(a[3:1])
    a[3] = 4;
    goto out;
  }
out:
  CHECK_EACH(i, N, a[i], i + 1);
}

static void descend(int *a, int depth) {
#pragma acc data copy(a[0:N])
  if (depth > 0) {
    descend(a, depth - 1);
#pragma acc serial
    a[0] += depth;
  }
}

static void recursion(void) {
  int a[N] = {0};
  descend(a, 4);
  CHECK_EQ(a[0], 10);
}

static void old_names(void) {
  int a[1] = {1}, b[1] = {2}, c[1], d[1];
#pragma acc serial pcopy(a) pcopyin(b) pcopyout(c) pcreate(d)
  d[0] = a[0] + b[0], c[0] = d[0], a[0] = 10;
  CHECK(a[0] == 10 && c[0] == 3);
#pragma acc data present_or_copy(a) present_or_copyin(b) present_or_copyout(c) present_or_create(d)
#pragma acc serial
  d[0] = a[0] + b[0], c[0] = d[0], a[0] = 20;
  CHECK(a[0] == 20 && c[0] == 12);
#pragma acc enter data pcopyin(a) present_or_create(d)
#pragma acc serial present(a, d)
  d[0] = a[0];
#pragma acc exit data copyout(d) delete(a)
  CHECK_EQ(d[0], 20);
}

static void add_on_device(int *device, int value) {
#pragma acc parallel loop deviceptr(device)
  for (int i = 0; i < N; i++)
    device[i] += value;
}

static void host_data(void) {
  int a[N] = {0}, *p = a, *null = NULL;
#pragma acc data copy(a)
  {
    int *device = acc_deviceptr(a);
#pragma acc host_data use_device(a)
    {
      CHECK(a == device && &a[2] == device + 2);
      CHECK_EQ(sizeof a, N * sizeof(int));
      add_on_device(a, 1);
    }
#pragma acc host_data use_device(p, null)
    {
      CHECK(p == device && null == NULL);
      add_on_device(p, 10);
    }
    for (int yes = 0; yes < 2; yes++) {
      int *seen;
#pragma acc host_data use_device(p) if(yes)
      seen = p;
      CHECK(seen == (yes ? device : a));
    }
    CHECK(p == a);
  }
#pragma acc host_data use_device(p) if_present
  CHECK(p == a);
  CHECK_EACH(i, N, a[i], 11);
}

static void device_pointers(void) {
  int *device = acc_malloc(N * sizeof *device), out[N];
#pragma acc data deviceptr(device)
  {
#pragma acc kernels
    for (int i = 0; i < N; i++)
      device[i] = i;
    add_on_device(device, 5);
#pragma acc serial
    for (int i = 0; i < N; i++)
      out[i] = device[i];
  }
  CHECK_EACH(i, N, out[i], i + 5);
  acc_free(device);
}

static void no_create(void) {
  int here[1] = {1}, absent[1] = {2}, *null = NULL, use = 0;
#pragma acc data copy(here)
#pragma acc serial no_create(here, absent, null[0:1])
  here[0] += use ? absent[0] + *null : 10;
  CHECK_EQ(here[0], 11);
}

int main(void) {
  early_exits();
  recursion();
  old_names();
  host_data();
  device_pointers();
  no_create();
  return check_status();
}
