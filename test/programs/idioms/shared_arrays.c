// Data with no clause comes out right when two names lead to it, or when it lies beside other data.
#include "check.h"
#include <stdlib.h>

enum { N = 4 };

static void written_from_its_end(void) {
  static int back[N] = {1, 2, 3, 4};
  int a[2 * N] = {0}, *end = a + 2 * N;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    end[-back[i]] = a[i] + 1;
  CHECK_EACH(i, N, a[N + i], 1);
}

static void written_through_no_create(void) {
  int a[N] = {0}, *p = a;
#pragma acc parallel loop no_create(p[0:N])
  for (int i = 0; i < N; i++)
    p[i] = a[i] + 1;
  CHECK_EACH(i, N, a[i], 1);
}

static void one_element_of_a_range(int n) {
  struct point {
    double x, y;
  } *points = calloc((size_t)n, sizeof *points), *first = points;
  first->y = 5;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    points[i].x = first->y;
  CHECK_EACH(i, n, points[i].x, 5);
  free(points);
}

static void short_rows_before_a_result(int n) {
  static double pool[14] = {[4] = 1, [9] = 2};
  double *table[N] = {pool, pool + 4, pool + 7, pool + 9}, **upper = table, *sums = pool + 10;
#pragma acc parallel loop copyout(sums[0:n])
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n - i; j++)
      sum += upper[i][j];
    sums[i] = sum;
  }
  CHECK(sums[1] == 1 && sums[3] == 2);
}

static int contains(const int *a, int n, int wanted) {
  int found = 0;
#pragma acc data copy(found) copyin(a[0:n])
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    if (a[i] == wanted)
      found = 1;
  return found;
}

static void scalar_of_a_nested_data(void) {
  int a[N] = {0, 2, 4, 6}, has[N];
#pragma acc parallel loop copyin(a)
  for (int i = 0; i < N; i++)
    has[i] = contains(a, N, i);
  CHECK_EACH(i, N, has[i], i % 2 == 0);
}

int main(void) {
  written_from_its_end();
  written_through_no_create();
  one_element_of_a_range(N);
  short_rows_before_a_result(N);
  scalar_of_a_nested_data();
  return check_status();
}
