// A loop that no directive calls independent runs as often as C says, whatever changes its bound.
// also: -O3 -march=native
#include "check.h"
#include <limits.h>
#include <string.h>

enum { N = 1000 };
static int a[N];

struct list {
  int length, items[N];
};

static void raise_bound(int *bounds, int at) { bounds[at]++; }

static void inner_loop_with_a_helper(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    int bound = 20, trips = 0;
    for (int j = 0; j < bound; j++) {
      trips++;
      if (j < i % 5)
        raise_bound(&bound, j / 100);
    }
    a[i] = trips;
  }
  CHECK_EACH(i, N, a[i], 20 + i % 5);
}

static void push(struct list *list, int item) { list->items[list->length++] = item; }

static void work_list(void) {
  static struct list list = {1, {99}};
  struct list *same = &list;
#pragma acc kernels loop
  for (int i = 0; i < list.length; i++)
    if (list.items[i] > 0)
      push(same, list.items[i] - 1);
  CHECK_EQ(list.length, 100);
}

struct size {
  int length, spare;
};

static void by_a_struct_assignment(void) {
  struct size size = {N, 0}, *same = &size;
  FILL(i, N, a, 0);
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < size.length; i++) {
    a[i] = 1;
    if (i == 3)
      *same = (struct size){10, 0};
  }
  CHECK_EACH(i, N, a[i], i < 10);
}

static void byte_by_byte(void) {
  int n = N;
  unsigned char *bytes = (unsigned char *)&n;
  FILL(i, N, a, 0);
#pragma acc kernels num_gangs(8)
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    if (i == 7)
      memset(bytes, 0, sizeof n);
  }
  CHECK_EACH(i, N, a[i], i < 8);
}

static void read_through_a_pointer(void) {
  int n = N;
  const int *bound = &n;
  FILL(i, N, a, 0);
#pragma acc kernels loop num_gangs(8)
  for (int i = 0; i < *bound; i++) {
    a[i] = 1;
    if (i == 2)
      n = 5;
  }
  CHECK_EACH(i, N, a[i], i < 5);
}

static __attribute__((noinline)) void divide(int *to, const int *from, int x, int y) {
#pragma acc kernels
  for (int i = 0; i < N; i++)
    if (y != 0 && (y != -1 || x != INT_MIN))
      to[i] = from[i + x / y];
}

static void guarded_division(void) {
  static int from[N + 3];
  FILL(i, N + 3, from, i);
#pragma acc data copy(a) copyin(from)
  {
    divide(a, from, 6, 2);
    divide(a, from, INT_MIN, -1);
    divide(a, from, INT_MAX, 0);
  }
  CHECK_EACH(i, N, a[i], i + 3);
}

static void inner_start_of_a_collapsed_nest(int n) {
  static int marked[8][8];
  int first = 0;
#pragma acc kernels loop collapse(2) copy(marked)
  for (int i = 0; i < n; i++)
    for (int j = first; j < n; j++) {
      marked[i][j] = 1;
      if (j == i)
        first = i + 1;
    }
  CHECK_EACH(k, 64, marked[k / 8][k % 8], k % 8 >= k / 8);
}

int main(void) {
  inner_start_of_a_collapsed_nest(8);
  inner_loop_with_a_helper();
  work_list();
  by_a_struct_assignment();
  byte_by_byte();
  read_through_a_pointer();
  guarded_division();
  return check_status();
}
