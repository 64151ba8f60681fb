// Implicitly determined data attributes, as far as every device shows them (2.6.2).
// flags: -Wno-acc-lost-value
#include "check.h"
#include <stdlib.h>

enum { N = 100 };

static void scalars(void) {
  int in_parallel = 1, in_serial = 1, in_kernels = 1, visible = 1, seen[1];
#pragma acc parallel num_gangs(1)
  seen[0] = ++in_parallel;
#pragma acc serial
  seen[0] += ++in_serial;
#pragma acc kernels
  in_kernels++;
#pragma acc data copy(visible)
#pragma acc serial
  visible++;
  CHECK_EQ(seen[0], 4);
  CHECK_EQ(in_parallel, 1);
  CHECK_EQ(in_serial, 1);
  CHECK_EQ(in_kernels, 2);
  CHECK_EQ(visible, 2);
}

static void present_scalar_is_still_firstprivate(void) {
  int n = 1, seen[1];
#pragma acc enter data copyin(n)
  n = 2;
#pragma acc serial
  seen[0] = n;
#pragma acc exit data delete(n)
  CHECK_EQ(seen[0], 2);
}

static void aggregates(void) {
  static const int read_only[2] = {3, 4};
  struct {
    int x, row[2];
  } s = {1, {2, 3}};
#pragma acc serial
  s.x = s.row[1] * read_only[1];
#pragma acc kernels
  s.row[0] = read_only[0];
  CHECK_EQ(s.x, 12);
  CHECK_EQ(s.row[0], 3);
}

static void pointers_to_present_data(void) {
  int a[N] = {0}, *middle = a + N / 2, *null = NULL, *start = a;
#pragma acc data copy(a)
  {
#pragma acc parallel loop
    for (int i = -N / 2; i < N / 2; i++)
      middle[i] = null ? *null : 1;
#pragma acc kernels
    start[0] += 10;
#pragma acc serial
    *++start += 20;
  }
  CHECK(start == a);
  CHECK_EACH(i, N, a[i], i == 0 ? 11 : i == 1 ? 21 : 1);
}

static void pointer_used_only_for_members(void) {
  struct {
    int n, row[4];
  } *p = calloc(1, sizeof *p);
  p->n = 4;
#pragma acc parallel loop
  for (int i = 0; i < p->n; i++)
    p->row[i] = i;
  CHECK_EACH(i, 4, p->row[i], i);
  free(p);
}

static void defaults(void) {
  int a[N], n = N, unused[3], i;
  enum { STEP = 2 };
#pragma acc data copyout(a) default(none)
  {
#pragma acc parallel loop firstprivate(n)
    for (i = 0; i < n; i++) {
      int local = STEP * sizeof unused;
      a[i] = local;
    }
#pragma acc parallel loop default(present)
    for (int j = 0; j < n; j++)
      a[j] += j;
  }
  CHECK_EACH(j, N, a[j], 6 * sizeof(int) + j);
}

static void outer_counter_of_an_inner_loop(void) {
  int out[N], j;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    out[i] = 0;
    for (j = 0; j < i; j++)
      out[i]++;
  }
  CHECK_EACH(i, N, out[i], i);
}

int main(void) {
  scalars();
  present_scalar_is_still_firstprivate();
  aggregates();
  pointers_to_present_data();
  pointer_used_only_for_members();
  defaults();
  outer_counter_of_an_inner_loop();
  return check_status();
}
