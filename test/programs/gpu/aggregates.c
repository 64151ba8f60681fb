// Small arrays and structs in reductions, of which each thread of a GPU has a copy.
// env: ACCGO_SIM_SEED=0
// env: ACCGO_SIM_SEED=1 ACCGO_SIM_BLOCKS=2
// also: -O0 -g
// language: c
#include "check.h"

enum { ROWS = 9, N = 333, SUM = N * (N - 1) / 2 };

struct moments {
  char count;
  double first[2];
  int small : 12;
  double _Complex turned;
};

static void across_gangs(double *sums) {
  int counts[5] = {1, 1, 1, 1, 1};
  short highest[2][3] = {{0}};
#pragma acc parallel loop reduction(+: sums[2:3], counts) reduction(max: highest[1:1][0:3])
  for (int i = 0; i < N; i++) {
    sums[2 + i % 3]++, counts[i % 3]++;
    if (i > highest[1][i % 3])
      highest[1][i % 3] = (short)i;
  }
#pragma acc parallel loop num_gangs(5) reduction(+: sums[0:2]) reduction(min: highest[0:1][0:3])
  for (int i = 0; i < N; i++) {
    sums[i % 2] += i < 10;
    if (-1 < highest[0][i % 3])
      highest[0][i % 3] = -1;
  }
  CHECK_EACH(i, 6, sums[i], i < 2 ? 5 : i < 5 ? N / 3 : 0);
  CHECK_EACH(i, 5, counts[i], i < 3 ? 1 + N / 3 : 1);
  CHECK_EACH(i, 3, highest[0][i] + highest[1][i], N - 4 + i);
}

static void across_lanes(int n) {
  struct moments out[ROWS];
#pragma acc parallel loop gang copyout(out)
  for (int row = 0; row < ROWS; row++) {
    struct moments m = {1, {row, 0}, 0, 0};
#pragma acc loop vector reduction(+: m)
    for (int i = 0; i < n; i++)
      m.count += i < 9, m.first[0] += i, m.first[1] -= row, m.small--, m.turned += i * 1.0i;
    out[row] = m;
  }
  for (int row = 0; row < ROWS; row++) {
    struct moments m = out[row];
    CHECK(m.count == (n ? 10 : 1) && m.first[0] == row + n * (n - 1) / 2 && m.first[1] == -row * n);
    CHECK(m.small == -n && m.turned == n * (n - 1) / 2 * 1.0i);
  }
}

static void within_workers(void) {
  double out[ROWS][ROWS];
#pragma acc parallel loop gang num_workers(3) copyout(out)
  for (int row = 0; row < ROWS; row++)
#pragma acc loop worker
    for (int column = 0; column < ROWS; column++) {
      double force[3] = {row, column, 1};
#pragma acc loop vector reduction(+: force)
      for (int i = 0; i < N; i++)
        force[0] += i, force[1] += row, force[2] += column;
      out[row][column] = force[0] + 2 * force[1] + 3 * force[2];
    }
  CHECK_EACH(i, ROWS * ROWS, out[i / ROWS][i % ROWS],
             SUM + 3 + i / ROWS * (1 + 2 * N) + i % ROWS * (2 + 3 * N));
}

static void at_every_level(void) {
  long sums[2] = {0};
#pragma acc parallel loop gang num_gangs(4) reduction(+: sums)
  for (int row = 0; row < ROWS; row++)
#pragma acc loop worker reduction(+: sums)
    for (int column = 0; column < 50; column++) {
      sums[0]++;
#pragma acc loop vector reduction(+: sums[1:1])
      for (int i = 0; i < 20; i++)
        sums[1] += i;
    }
#pragma acc parallel loop gang vector num_gangs(3) vector_length(64) reduction(+: sums)
  for (int i = 0; i < N; i++)
    sums[0]++, sums[1] += i;
  CHECK(sums[0] == ROWS * 50 + N && sums[1] == ROWS * 50 * 190 + SUM);
}

static void section_that_moves(float *forces) {
#pragma acc parallel loop gang copy(forces[0:2 * ROWS])
  for (int row = 0; row < ROWS; row++)
#pragma acc loop vector reduction(+: forces[2 * row:2])
    for (int i = 0; i < N; i++)
      forces[2 * row] += row, forces[2 * row + 1] += i;
  CHECK_EACH(i, 2 * ROWS, forces[i], i % 2 ? SUM : i / 2 * N);
}

static void rows_of_a_matrix(void) {
  double out[ROWS][3] = {{0}};
#pragma acc parallel loop gang copy(out)
  for (int row = 0; row < ROWS; row++)
#pragma acc loop worker reduction(+: out[row][0:3])
    for (int column = 0; column < 5; column++) {
      out[row][0] += row;
#pragma acc loop vector reduction(+: out[row][1:2])
      for (int i = 0; i < N; i++)
        out[row][1 + i % 2] += column;
    }
  CHECK_EACH(row, ROWS, out[row][0] + 2 * out[row][1] + out[row][2],
             5 * row + 10 * (N + N / 2 + 1));
}

static void bound_read_on_the_device(int *n, double *a) {
#pragma acc kernels copy(n[0:1], a[0:3])
  {
    n[0] = 30;
#pragma acc loop independent reduction(+: a[0:3])
    for (int i = 0; i < n[0]; i++)
      a[i % 3]++;
    n[0] = 5;
#pragma acc loop independent private(a[0:3])
    for (int i = 0; i < n[0]; i++)
      a[i % 3] = i;
  }
  CHECK_EACH(i, 3, a[i], 10);
}

#pragma acc routine vector
static void add_up(int n, int *totals) {
#pragma acc loop vector reduction(+: totals[0:2])
  for (int i = 0; i < n; i++)
    totals[0]++, totals[1] += i;
}

static void in_a_routine(void) {
  int totals[ROWS][2] = {{0}};
#pragma acc parallel loop gang copy(totals)
  for (int row = 0; row < ROWS; row++)
    add_up(40 * row, totals[row]);
  CHECK_EACH(row, ROWS, totals[row][0] + totals[row][1], 20 * row * (40 * row + 1));
}

int main(void) {
  across_gangs((double[6]){0});
  across_lanes(N);
  across_lanes(0);
  within_workers();
  at_every_level();
  section_that_moves((float[2 *ROWS]){0});
  rows_of_a_matrix();
  bound_read_on_the_device(&(int){0}, (double[3]){0});
  in_a_routine();
}
