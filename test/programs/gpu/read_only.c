// Data that a kernel writes by any path is not loaded through the read-only cache.
#include "check.h"

enum { N = 100 };
static double store[N];
double *restrict global = store;
static struct holder {
  double *restrict member;
} holder = {store};

static void made_from_a_global(double *p) {
#pragma acc serial copy(store)
  for (int i = 1; i < N; i++)
    p[i] = global[i - 1] + 1;
}

static void made_from_a_member(double *p) {
#pragma acc serial copy(store) copyin(holder) attach(holder.member)
  for (int i = 1; i < N; i++)
    p[i] = holder.member[i - 1] + 2;
}

static void made_before_the_region(double *restrict p) {
  double *next = p + 1;
#pragma acc serial copy(store)
  for (int i = 1; i < N; i++)
    next[i - 1] = p[i - 1] + 3;
}

static void made_in_the_region(double *restrict p) {
#pragma acc serial copy(store)
  for (double *next = p + 1; next < p + N; next++)
    *next = p[next - p - 1] + 4;
}

static void reaches_a_named_array(double *p) {
#pragma acc serial copy(store)
  for (int i = 1; i < N; i++)
    p[i] = store[i - 1] + 5;
}

int main(void) {
  made_from_a_global(global);
  CHECK_EACH(i, N, store[i], i);
  made_from_a_member(holder.member);
  CHECK_EACH(i, N, store[i], 2 * i);
  made_before_the_region(global);
  CHECK_EACH(i, N, store[i], 3 * i);
  made_in_the_region(global);
  CHECK_EACH(i, N, store[i], 4 * i);
  reaches_a_named_array(store);
  CHECK_EACH(i, N, store[i], 5 * i);
  return check_status();
}
