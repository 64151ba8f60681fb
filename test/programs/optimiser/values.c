// What a region writes reaches whoever reads it next.
// also: -O3 -march=native
#include "check.h"
#include <openacc.h>
#include <stdlib.h>

enum { N = 5000 };
static int a[N];
int counter, length;

static void counters_from_a_queue(void) {
  int i = -1;
#pragma acc kernels async(1)
  for (i = 0; i < N; i++)
    a[i] = i;
#pragma acc wait(1)
  CHECK_EQ(i, N);
#pragma acc kernels async(1)
  for (counter = 0; counter < N; counter++)
    a[counter] = 0;
#pragma acc wait(1)
  CHECK_EQ(counter, N);
}

static void result_for_the_next_in_the_queue(void) {
  int sum = 0;
#pragma acc data copyout(a)
  {
#pragma acc kernels async(1)
    for (int i = 0; i < N; i++)
      sum += 2;
#pragma acc kernels async(1)
    for (int i = 0; i < N; i++)
      a[i] = sum;
#pragma acc wait(1)
  }
  CHECK_EACH(i, N, a[i], 2 * N);
}

static void set_on_device(int *scalar, int value) {
  acc_memcpy_to_device(acc_copyin(scalar, sizeof *scalar), &value, sizeof value);
}

static void scalar_that_a_routine_made_present(void) {
  int scale = 1;
  set_on_device(&scale, 3);
#pragma acc kernels async(1)
  for (int i = 0; i < N; i++)
    a[i] = scale;
#pragma acc wait(1)
  acc_delete(&scale, sizeof scale);
  CHECK_EACH(i, N, a[i], 3);
}

static void queued_scalar_keeps_its_value(void) {
#pragma acc data copyout(a[0 : 50])
  {
    for (length = 0; length < 50; length++) {
#pragma acc kernels async(1)
      a[length] = length;
    }
#pragma acc wait(1)
  }
  CHECK_EACH(i, 50, a[i], i);
}

static void range_from_a_present_bound(void) {
  int *p = calloc(N, sizeof *p);
  length = 1;
  set_on_device(&length, N);
#pragma acc kernels
  for (int i = 0; i < length; i++)
    p[i] += i;
  acc_delete(&length, sizeof length);
  CHECK_EACH(i, N, p[i], i);
  free(p);
}

struct pair {
  int x, y;
};

static void cast_from_const(const int *p, const struct pair *pair, int writes) {
#pragma acc kernels
  for (int i = 0; i < 3; i++)
    if (writes)
      ((int *)p)[i] = i + 7;
#pragma acc serial
  if (writes)
    *(int *)&pair->y = pair->x;
}

static void written_through_const(void) {
  static const int fixed[3] = {1, 2, 3};
  static const struct pair fixed_pair = {1, 2};
  struct pair pair = {5, 0};
  cast_from_const(a, &pair, 1);
  CHECK_EACH(i, 3, a[i], i + 7);
  CHECK_EQ(pair.y, 5);
  cast_from_const(fixed, &fixed_pair, 0);
}

static void reduction_on_a_seq_loop(void) {
  long sum = 0;
#pragma acc parallel
#pragma acc loop seq reduction(+:sum)
  for (int t = 0; t < 3; t++) {
#pragma acc loop gang reduction(+:sum)
    for (int i = 0; i < N; i++)
      sum += t;
  }
  CHECK_EQ(sum, 3 * N);
}

static void counter_of_a_seq_loop(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    int k = -1, *kept = &k;
#pragma acc loop seq
    for (k = 0; k < 4; k++)
      a[i] = k;
    a[i] += *kept;
  }
  CHECK_EACH(i, N, a[i], 2);
}

static void table_of_each_gang(void) {
#pragma acc parallel num_gangs(4)
  {
    int table[64], total = 0;
#pragma acc loop vector
    for (int k = 0; k < 64; k++)
      table[k] = k;
#pragma acc loop vector reduction(+:total)
    for (int k = 0; k < 64; k++)
      total += table[k];
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      a[i] = table[i % 64] + total;
  }
  CHECK_EACH(i, N, a[i], i % 64 + 2016);
}

static void element_stored_twice(void) {
  int bins[4] = {0};
#pragma acc parallel loop reduction(+:bins)
  for (int i = 0; i < N; i++) {
    int *bin = &bins[i % 4], old = *bin;
    *bin = old + 100;
    *bin = old + 1;
  }
  CHECK_EACH(i, 4, bins[i], N / 4);
}

int main(void) {
  counters_from_a_queue();
  result_for_the_next_in_the_queue();
  scalar_that_a_routine_made_present();
  queued_scalar_keeps_its_value();
  range_from_a_present_bound();
  written_through_const();
  reduction_on_a_seq_loop();
  counter_of_a_seq_loop();
  table_of_each_gang();
  element_stored_twice();
  return check_status();
}
