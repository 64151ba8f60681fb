// What moves for a pointer that is in no clause, and is not present.
// devices: sim omptarget nvidia
// language: c
#include "transfers.h"

enum { N = 10, M = 6, SIZE = sizeof(int) };
static int first[N * M], second[N * M];

static void read_goes_in_and_written_comes_out(int *out, const int *in, int n) {
#pragma acc parallel loop
  for (int i = 1; i < n - 1; i++)
    out[i] = in[i - 1] + in[i + 1];
  CHECK_MOVED(n * SIZE, (n - 2) * SIZE);
}

static void gaps_keep_their_values(int *a, int n) {
  FILL(i, 2 * n, a, i);
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[2 * i] = -1;
  CHECK_MOVED((2 * n - 1) * SIZE, (2 * n - 1) * SIZE);
  CHECK_EACH(i, 2 * n, a[i], i % 2 ? i : -1);
}

static void whole_rows(int n, int m, int (*grid)[m], int *flat) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      grid[i][j] = flat[i * m + j] = i + j;
  CHECK_EQ(downloaded, 2 * n * m * SIZE);
  CHECK(grid[n - 1][m - 1] == n + m - 2 && flat[m] == 1);
  forget_transfers();
}

static void conditions_narrow_the_range(int *out, const int *in, int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    out[i] = (i > 0 ? in[i - 1] : 0) + (i != n - 1 ? in[i + 1] : 0);
  CHECK_MOVED(n * SIZE, n * SIZE);
}

static void odd_rows_counted_down(int *a, int n, int m) {
  FILL(i, n * m, a, 0);
#pragma acc kernels
  for (int i = n - 1; i >= 0; i--)
    for (int j = m - 1; j >= 0; j--)
      if (i & 1)
        a[i * m + j] = j;
  CHECK_MOVED(n * m * SIZE, n * m * SIZE);
  CHECK_EACH(i, n * m, a[i], i / m % 2 ? i % m : 0);
}

static void two_pointers_into_one_array(int *to, const int *from, int n) {
#pragma acc serial
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
  CHECK_MOVED(n * SIZE, n * SIZE);
  CHECK_EQ(to[n - 1], from[0] + n);
}

static void subscripts_that_wrap_or_choose(int *out, const int *in, int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    out[i] = in[(i + 1) % n] + in[i > 0 ? i - 1 : 0] + in[i / 2];
    for (int j = 0; j < n; j++)
      if (j != i)
        out[i] += in[j];
  }
  CHECK_MOVED(2 * n * SIZE, n * SIZE);
}

static void optional_input(int *out, const int *in, int n, int is_given) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    out[i] = is_given ? in[i] : 0;
  CHECK_MOVED(is_given * n * SIZE, n * SIZE);
}

static int weigh(int x, int y) { return 2 * x + y; }

static void condition_on_a_call(int *out, int *in, int n) {
  FILL(i, 2 * n, out, i);
  FILL(i, n, in, i);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    if (weigh(i, in[i]) & 1)
      out[n + i] = -1;
  CHECK_MOVED(2 * n * SIZE, n * SIZE);
  CHECK_EACH(i, n, out[n + i], i % 2 ? -1 : n + i);
}

static void fill(int *a, int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = 7;
}

static void present_data_stays(void) {
#pragma acc data create(first)
  fill(first, N);
  fill(0, 0);
  CHECK_MOVED(0, 0);
}

int main(void) {
  watch_transfers();
  read_goes_in_and_written_comes_out(first, second, N);
  gaps_keep_their_values(first, N);
  whole_rows(N, M, (int (*)[M])first, second);
  conditions_narrow_the_range(first, second, N);
  odd_rows_counted_down(first, N, M);
  two_pointers_into_one_array(first + 1, first, N);
  subscripts_that_wrap_or_choose(first, second, N);
  optional_input(first, second, N, 0);
  optional_input(first, second, N, 1);
  condition_on_a_call(first, second, N);
  present_data_stays();
  return check_status();
}
