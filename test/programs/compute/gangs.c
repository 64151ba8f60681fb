// How many gangs run a region, and which iterations each gets.
// env: ACC_NUM_CORES=1
// env: ACC_NUM_CORES=3
#include "check.h"

enum { N = 60 };

static int count_gangs(int wanted) {
  int gangs = 0;
#pragma acc parallel num_gangs(wanted) num_workers(4) vector_length(32) reduction(+:gangs)
  gangs++;
  return gangs;
}

static void num_gangs_is_honoured(void) {
  CHECK_EQ(count_gangs(1), 1);
  CHECK_EQ(count_gangs(7), 7);
  CHECK_EQ(count_gangs(5000), 5000);
}

static void serial_has_one_gang(void) {
  int runs[1] = {0}, order[N], next = 0;
#pragma acc serial
  {
    runs[0]++;
#pragma acc loop gang worker vector
    for (int i = 0; i < N; i++)
      order[i] = i + next;
  }
  CHECK_EQ(runs[0], 1);
  CHECK_EACH(i, N, order[i], i);
}

static void redundant_and_partitioned(void) {
  int outside = 0, by_gang[N] = {0}, by_worker[N] = {0}, in_order[N] = {0}, implied[N] = {0};
#pragma acc parallel num_gangs(7) copy(outside)
  {
#pragma acc atomic
    outside++;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      by_gang[i]++;
#pragma acc loop
    for (int i = 0; i < N; i++)
      implied[i]++;
    // 2.9.2 implies gang here too.
#pragma acc loop worker
    for (int i = 0; i < N; i++)
      by_worker[i]++;
#pragma acc loop seq
    for (int i = 0; i < N; i++) {
#pragma acc atomic
      in_order[i]++;
    }
  }
  CHECK_EQ(outside, 7);
  CHECK_EACH(i, N, by_gang[i], 1);
  CHECK_EACH(i, N, implied[i], 1);
  CHECK_EACH(i, N, by_worker[i], 1);
  CHECK_EACH(i, N, in_order[i], 7);
}

static void more_gangs_than_iterations(void) {
  int hits[3] = {0};
#pragma acc parallel loop gang num_gangs(100)
  for (int i = 0; i < 3; i++)
    hits[i]++;
  CHECK_EACH(i, 3, hits[i], 1);
}

static void three_dimensions(void) {
  int gangs = 0, two = 2, planes[4] = {0}, rows[4][5] = {{0}}, cells[4][5][6] = {{{0}}};
#pragma acc parallel num_gangs(two, 3, 5) copy(gangs)
  {
#pragma acc atomic
    gangs++;
#pragma acc loop gang(dim:3)
    for (int k = 0; k < 4; k++) {
#pragma acc atomic
      planes[k]++;
#pragma acc loop gang(dim:2)
      for (int j = 0; j < 5; j++) {
#pragma acc atomic
        rows[k][j]++;
#pragma acc loop gang(dim:1) vector
        for (int i = 0; i < 6; i++)
          cells[k][j][i]++;
      }
    }
  }
  CHECK_EQ(gangs, 30);
  CHECK_EACH(k, 4, planes[k], 6);
  CHECK_EACH(n, 20, rows[n / 5][n % 5], 2);
  CHECK_EACH(n, 120, cells[n / 30][n / 6 % 5][n % 6], 1);
}

static void unused_dimension_is_redundant(void) {
  int hits[N] = {0}, once[N] = {0};
#pragma acc parallel loop gang num_gangs(4, 3)
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    hits[i]++;
  }
#pragma acc parallel loop gang(dim:2)
  for (int j = 0; j < 6; j++)
#pragma acc loop
    for (int i = 0; i < 10; i++)
      once[j * 10 + i]++;
  CHECK_EACH(i, N, hits[i], 3);
  CHECK_EACH(i, N, once[i], 1);
}

static void static_chunks_go_round_robin(void) {
  int tickets = 0, chunk = 7, owner[N], again[N], any[2][N];
#pragma acc parallel num_gangs(4) copy(tickets)
  {
    int me;
#pragma acc atomic capture
    me = tickets++;
#pragma acc loop gang(static:chunk)
    for (int i = 0; i < N; i++)
      owner[i] = me;
#pragma acc loop gang(dim:1, static:7)
    for (int i = 2 * N - 2; i >= 0; i -= 2)
      again[N - 1 - i / 2] = me;
#pragma acc loop gang(static:*)
    for (int i = 0; i < N; i++)
      any[0][i] = me;
#pragma acc loop gang(static:*)
    for (int i = 0; i < N; i++)
      any[1][i] = me;
  }
  CHECK_EQ(1 << owner[0] | 1 << owner[7] | 1 << owner[14] | 1 << owner[21], 15);
  CHECK_EACH(i, N, owner[i], owner[i / 7 % 4 * 7]);
  CHECK_EACH(i, N, again[i], owner[i]);
  CHECK_EACH(i, N, any[0][i], any[1][i]);
}

static void gang_loop_in_a_sequential_one(void) {
  int hits[N] = {0};
#pragma acc parallel num_gangs(4)
  for (int round = 0; round < 3; round++) {
#pragma acc loop gang(static:1)
    for (int i = 0; i < N; i++)
      hits[i] += round;
  }
  CHECK_EACH(i, N, hits[i], 3);
}

int main(void) {
  num_gangs_is_honoured();
  serial_has_one_gang();
  redundant_and_partitioned();
  more_gangs_than_iterations();
  three_dimensions();
  unused_dimension_is_redundant();
  static_chunks_go_round_robin();
  gang_loop_in_a_sequential_one();
  return check_status();
}
