// A bare pointer stands for all that was mapped through it, and a section for just its own mapping.
// flags: -Wno-acc-bare-pointer
#include "check.h"
#include <openacc.h>
#include <stdbool.h>
#include <stdlib.h>

enum { N = 4 };

struct ring {
  int n;
  double *x;
  struct ring *next;
#pragma acc shape(x[0:n], next[0:1])
};

static bool is_gone(void *host) {
  return acc_get_device_type() == acc_device_multicore || !acc_is_present(host, 1);
}

static void with_a_shape(void) {
  double x[N] = {0}, y[N] = {0};
  struct ring second = {N, y, NULL}, first = {N, x, &second}, *r = &first;
  second.next = r;
#pragma acc enter data copyin(r[0:1])
  for (int k = 1; k <= 2; k++) {
#pragma acc parallel loop present(r)
    for (int i = 0; i < N; i++)
      r->x[i] = r->next->x[i] = k;
    if (k == 1) {
#pragma acc update self(r)
    } else {
#pragma acc exit data copyout(r)
    }
    CHECK(x[N - 1] == k && y[N - 1] == k);
  }
  CHECK(is_gone(x) && is_gone(y) && is_gone(&first) && is_gone(&second));
}

static void emptied_before_its_release(void) {
  double x[N] = {0};
  struct ring r = {N, x, NULL};
#pragma acc enter data copyin(r)
  r.n = 0;
#pragma acc exit data delete(r)
  CHECK(is_gone(x));
}

static void with_a_flexible_array(void) {
  struct packet {
    long n;
    double v[];
  } *p = calloc(1, sizeof *p + N * sizeof(double));
#pragma acc enter data copyin(p[0:1], p->v[0:N])
#pragma acc parallel loop present(p)
  for (int i = 0; i < N; i++)
    p->v[i] = 1;
#pragma acc exit data copyout(p)
  CHECK(p->v[N - 1] == 1 && is_gone(p->v));
  free(p);
}

static void with_rows_that_came_later(void) {
  double x[N] = {0}, y[N] = {0}, *table[2] = {x, y}, **a = table;
#pragma acc enter data copyin(a[0:2])
#pragma acc enter data copyin(a[0:2][0:N])
#pragma acc parallel loop present(a)
  for (int i = 0; i < N; i++)
    a[1][i] = 1;
#pragma acc update self(a)
  CHECK_EACH(i, N, y[i], 1);
#pragma acc exit data delete(a) finalize
}

static void sections_in_use_device(void) {
  double *a = calloc(32, sizeof *a), *low, *high;
#pragma acc data copyin(a[0:8], a[16:8])
  {
#pragma acc host_data use_device(a[16:8])
    high = &a[16];
#pragma acc host_data use_device(a[0:8])
    low = a;
    CHECK(low == acc_deviceptr(a) && high == acc_deviceptr(a + 16));
  }
  free(a);
}

int main(void) {
  with_a_shape();
  emptied_before_its_release();
  with_a_flexible_array();
  with_rows_that_came_later();
  sections_in_use_device();
  return check_status();
}
