// Routines at each level of parallelism, called from regions and from the host (2.15.1).
// also: -O0 -g
#include "check.h"

enum { J = 9, I = 21 };

#pragma acc routine seq
static int square(int n) { return n * n; }

#pragma acc routine vector
static int sum_of_squares(const int *row, int n) {
  int sum = 0;
#pragma acc loop vector reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += square(row[i]);
  return sum;
}

#pragma acc routine worker
static void add_row_sums(int grid[][I], int *sums, int n) {
#pragma acc loop worker
  for (int j = 0; j < n; j++)
    sums[j] += sum_of_squares(grid[j], I);
}

static void increment_all(int *a, int n);
#pragma acc routine(increment_all) gang

static void increment_all(int *a, int n) {
#pragma acc loop gang vector
  for (int i = 0; i < n; i++)
    a[i]++;
}

#pragma acc routine gang(dim:2)
static void increment_rows(int grid[][I]) {
#pragma acc loop gang(dim:2)
  for (int j = 0; j < J; j++)
    increment_all(grid[j], I);
}

static void worker_and_vector(void) {
  int grid[J][I], sums[J] = {0};
  for (int j = 0; j < J; j++)
    FILL(i, I, grid[j], j);
#pragma acc parallel loop gang
  for (int j = 0; j < J; j += 3)
    add_row_sums(grid + j, sums + j, 3);
  add_row_sums(grid, sums, J);
  CHECK_EACH(j, J, sums[j], 2 * I * j * j);
}

static void gangs_share_the_loop_of_a_routine(void) {
  int a[I] = {0};
#pragma acc parallel num_gangs(5)
  increment_all(a, I);
#pragma acc parallel
  increment_all(a, I);
#pragma acc serial
  increment_all(a, I);
#pragma acc kernels
  increment_all(a, I);
  increment_all(a, I);
  CHECK_EACH(i, I, a[i], 5);
}

static void two_gang_dimensions(void) {
  int grid[J][I] = {{0}};
#pragma acc parallel num_gangs(4, 3)
  increment_rows(grid);
  CHECK_EACH(n, J * I, grid[n / I][n % I], 1);
}

// A loop that gang could not stand on is not shared out, so each caller runs all of it.
#pragma acc routine vector
static int reverse_through_scratch(int seed) {
  int scratch[I], t;
#pragma acc loop private(t)
  for (int i = 0; i < I; i++) {
    t = seed + i;
    scratch[I - 1 - i] = t;
  }
  return scratch[0] + scratch[I - 1];
}

static void locals_belong_to_the_call(void) {
  int out[200];
#pragma acc parallel loop gang worker
  for (int j = 0; j < 200; j++)
    out[j] = reverse_through_scratch(j);
  CHECK_EACH(j, 200, out[j], 2 * j + I - 1);
}

#pragma acc routine device_type(radeon) worker device_type(*) seq
static int negate(int n) { return -n; }

static int implicit_inner(int n) { return n + 1; }
static int implicit_outer(int n);

static void implicit_routines(void) {
  int out[I];
#pragma acc parallel loop vector
  for (int i = 0; i < I; i++)
    out[i] = negate(implicit_outer(i));
  CHECK_EACH(i, I, out[i], -2 * (i + 1));
}

static int implicit_outer(int n) { return 2 * implicit_inner(n); }

int main(void) {
  worker_and_vector();
  gangs_share_the_loop_of_a_routine();
  two_gang_dimensions();
  locals_belong_to_the_call();
  implicit_routines();
  return check_status();
}
