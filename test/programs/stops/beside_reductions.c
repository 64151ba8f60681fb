// sim checks accesses also in a file whose launches take a workspace from the runtime.
// devices: sim
#include "stops.h"

enum { N = 1000 };
struct vector {
  int *v;
};
static int values[N];

static void sum_through_host_pointer(void) {
  struct vector s = {malloc(sizeof values)};
  int sum = 0;
  WILL_SAY("reads 's.v'"), WILL_NAME_NEXT_LINE();
#pragma acc parallel loop copyin(s) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += s.v[values[i]];
  CHECK_EQ(sum, 0);
}

static void index_from_data(void) {
  int counts[N] = {0}, sum = 0;
  values[N / 2] = -(1 << 28);
  WILL_SAY("writes 'counts'"), WILL_NAME_NEXT_LINE();
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    counts[i + values[i]] = 1;
    sum++;
  }
  CHECK_EQ(sum, N);
}

int main(void) {
  CHECK_STOPS(sum_through_host_pointer);
  CHECK_STOPS(index_from_data);
  return check_status();
}
