// The kernels construct, and loops that are left to the compiler.
#include "check.h"

enum { N = 3000 };

static void statements_run_once_and_in_order(void) {
  int a[N], b[N], runs = 0, scale = 0;
#pragma acc kernels num_gangs(8) num_workers(2) vector_length(16)
  {
    runs++;
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      a[i] = i;
    int local = a[N - 1];
    scale = local / 1000;
#pragma acc loop independent gang vector
    for (int i = 0; i < N; i++)
      b[i] = a[N - 1 - i] * scale + local;
    runs++;
  }
  CHECK_EQ(runs, 2);
  CHECK_EQ(scale, 2);
  CHECK_EACH(i, N, b[i], (N - 1 - i) * 2 + N - 1);
}

static void dependences_are_kept(void) {
  int a[N] = {0}, b[N] = {0}, c[N] = {0}, last = 0;
#pragma acc kernels
  for (int i = 1; i < N; i++)
    last = a[i] = a[i - 1] + 1;
#pragma acc kernels loop gang vector
  for (int i = 1; i < N; i++)
    b[i] = b[i - 1] + 2;
#pragma acc parallel loop auto num_gangs(1)
  for (int i = 1; i < N; i++)
    c[i] = c[i - 1] + 3;
  CHECK_EQ(last, N - 1);
  CHECK_EACH(i, N, a[i] + b[i] + c[i], 6 * i);
}

static void auto_with_no_gang_count(void) {
  int a[N] = {0};
#pragma acc parallel loop auto
  for (int i = 0; i < N; i++)
    a[i] += i;
  CHECK_EACH(i, N, a[i], i);
}

static void parallel_loops_in_a_time_loop(void) {
  int u[N], v[N], steps = 0;
  FILL(i, N, u, i);
#pragma acc kernels create(v)
  while (u[0] < 5) {
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      v[i] = u[(i + 1) % N];
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      u[i] = v[i];
    steps++;
  }
  CHECK_EQ(steps, 5);
  CHECK_EACH(i, N, u[i], (i + 5) % N);
}

static void reduction_is_ready_for_the_next_kernel(void) {
  int sum = 1, a[N];
#pragma acc kernels
  {
#pragma acc loop independent reduction(+:sum)
    for (int i = 0; i < N; i++)
      sum += 2;
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      a[i] = sum;
  }
  CHECK_EACH(i, N, a[i], 2 * N + 1);
}

static void sizes_on_loops(void) {
  int cube[5][6][7], three = 3, t;
#pragma acc kernels loop independent gang(num:three, static:2)
  for (int k = 0; k < 5; k++)
#pragma acc loop independent worker(num:2) private(t)
    for (int j = 0; j < 6; j++) {
      t = k * 42 + j * 7;
#pragma acc loop independent vector(length:4)
      for (int i = 0; i < 7; i++)
        cube[k][j][i] = t + i;
    }
#pragma acc kernels loop independent gang(2) worker(three) vector(8)
  for (int k = 0; k < 5; k++)
    cube[k][0][0] += 1000;
  CHECK_EACH(n, 210, cube[n / 42][n / 7 % 6][n % 7], n + (n % 42 ? 0 : 1000));
}

static void variables_of_a_parallel_body_are_private(void) {
  int out[N];
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++) {
    volatile int own[2] = {i, i};
    for (int j = 0; j < 100; j++)
      own[j % 2]++;
    out[i] = own[0] + own[1];
  }
  CHECK_EACH(i, N, out[i], 2 * i + 100);
}

int main(void) {
  statements_run_once_and_in_order();
  dependences_are_kept();
  auto_with_no_gang_count();
  parallel_loops_in_a_time_loop();
  reduction_is_ready_for_the_next_kernel();
  sizes_on_loops();
  variables_of_a_parallel_body_are_private();
  return check_status();
}
