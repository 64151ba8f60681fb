// The capture modifier gives the device a copy of its own, also where it shares the host's memory.
// also: -gpu=mem:unified
#include "check.h"

enum { N = 8 };

static int sum_of(const int *a) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += a[i];
  return sum;
}

static void snapshot(void) {
  struct {
    int captured[N], neighbour[N];
  } both = {{1, 1}, {5}};
  int *a = both.captured;
#pragma acc data copyin(capture : a[0:N], both.neighbour)
  {
    a[0] = 100;
    CHECK_EQ(sum_of(a), 2);
    CHECK_EQ(sum_of(both.neighbour), 5);
#pragma acc update device(a[0:1])
    CHECK_EQ(sum_of(a), 101);
  }
  a[1] = 2;
  CHECK_EQ(sum_of(a), 102);
}

static void through_a_struct(void) {
  int data[N] = {0};
  struct {
    int *v;
  } s = {data};
#pragma acc data copy(capture : s.v[0:N])
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      s.v[i] = i;
    CHECK_EQ(data[3], 0);
  }
  CHECK_EACH(i, N, data[i], i);
  CHECK(s.v == data);
}

int main(void) {
  snapshot();
  through_a_struct();
  return check_status();
}
