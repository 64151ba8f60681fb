// Reductions on constructs and at each level of loop (2.9.11).
// flags: -Wno-acc-implicit-reduction
// also: -O1 -fsanitize=address
#include "check.h"

enum { K = 7, J = 11, I = 13 };

static void on_constructs(void) {
  int sum = 1, row[3] = {1, 2, 3};
#pragma acc parallel num_gangs(40) reduction(+:sum, row[1:2])
  sum += 2, row[2]++;
#pragma acc serial reduction(*:sum)
  sum *= 2;
  CHECK_EQ(sum, 162);
  CHECK(row[0] == 1 && row[1] == 2 && row[2] == 43);
}

static void through_three_levels(void) {
  int sum = 5, bins[3] = {0};
#pragma acc parallel copy(sum, bins)
#pragma acc loop gang reduction(+:sum, bins)
  for (int k = 0; k < K; k++)
#pragma acc loop worker reduction(+:sum, bins)
    for (int j = 0; j < J; j++)
#pragma acc loop vector reduction(+:sum, bins)
      for (int i = 0; i < 3; i++)
        sum++, bins[i] += i;
  CHECK_EQ(sum, 5 + K * J * 3);
  CHECK_EACH(i, 3, bins[i], K * J * i);
}

static void private_original_is_updated_at_the_loop(void) {
  int out[K], high;
#pragma acc parallel loop gang private(high)
  for (int k = 0; k < K; k++) {
    int sum = k, row[4] = {1, 1, 1, 1};
    high = -1;
#pragma acc loop worker reduction(+:sum) reduction(max:high)
    for (int j = 0; j < J; j++) {
      int inner = 100;
#pragma acc loop vector reduction(+:inner)
      for (int i = 0; i < I; i++)
        inner += j;
      sum += inner;
      high = inner > high ? inner : high;
    }
#pragma acc loop seq reduction(*:row[2:2])
    for (int j = 0; j < 4; j++)
      row[2 + j % 2] *= 3;
    out[k] = sum + high + row[1] + row[3];
  }
  CHECK_EACH(k, K, out[k], k + 100 * J + I * 55 + 100 + I * 10 + 10);
}

static void shared_original_from_an_inner_level(void) {
  int sum = 0;
#pragma acc parallel num_gangs(5) copy(sum)
#pragma acc loop gang
  for (int k = 0; k < K; k++) {
#pragma acc loop vector reduction(+:sum)
    for (int i = 0; i < I; i++)
      sum++;
  }
  CHECK_EQ(sum, K * I);
}

static void redundant_loop_counts_for_each_gang(void) {
  int x = 0, y = 0, seen = 0;
#pragma acc parallel num_gangs(3) firstprivate(x) copy(y) reduction(+:seen)
  {
#pragma acc loop seq reduction(+:x, y)
    for (int i = 0; i < I; i++)
      x++, y += 2;
    seen += x;
  }
  CHECK_EQ(x, 0);
  CHECK_EQ(seen, 3 * I);
  CHECK_EQ(y, 3 * 2 * I);
}

static void partial_sums_of_gangs(void) {
  int x = 0, y = 0;
#pragma acc parallel num_gangs(4) reduction(+:x, y)
  {
    int z = 0;
#pragma acc loop gang vector reduction(+:x, z)
    for (int i = 0; i < I; i++)
      x++, z += 2;
    y += z;
  }
  CHECK_EQ(x, I);
  CHECK_EQ(y, 2 * I);
}

static void several_loops_into_one_variable(void) {
  int sum = 1;
#pragma acc parallel copy(sum)
  {
    for (int round = 0; round < 3; round++) {
#pragma acc loop gang reduction(+:sum)
      for (int i = 0; i < I; i++)
        sum++;
    }
#pragma acc loop gang reduction(+:sum)
    for (int j = 0; j < J; j++)
      sum += 100;
  }
  CHECK_EQ(sum, 1 + 3 * I + 100 * J);
}

static void section_chosen_by_the_outer_loop(void) {
  int sums[K][2] = {{0}};
#pragma acc parallel loop gang copy(sums)
  for (int k = 0; k < K; k++) {
#pragma acc loop vector reduction(+:sums[k][0:2])
    for (int i = 0; i < 10; i++)
      sums[k][i % 2] += k;
  }
  CHECK_EACH(k, K, sums[k][0] + sums[k][1], 10 * k);
}

static void no_iterations(void) {
  int n = 0, product = 7, high = -5;
#pragma acc parallel loop reduction(*:product) reduction(max:high)
  for (int i = 0; i < n; i++)
    product = high = 0;
  CHECK(product == 7 && high == -5);
}

static void combined_forms(void) {
  int sum = 0;
#pragma acc serial loop reduction(+:sum)
  for (int i = 0; i < I; i++)
    sum++;
#pragma acc kernels loop reduction(+:sum)
  for (int i = 0; i < I; i++)
    sum++;
#pragma acc parallel loop worker reduction(+:sum)
  for (int i = 0; i < I; i++)
    sum++;
#pragma acc parallel loop seq reduction(+:sum)
  for (int i = 0; i < I; i++)
    sum++;
  CHECK_EQ(sum, 4 * I);
}

int main(void) {
  on_constructs();
  through_three_levels();
  private_original_is_updated_at_the_loop();
  shared_original_from_an_inner_level();
  redundant_loop_counts_for_each_gang();
  partial_sums_of_gangs();
  several_loops_into_one_variable();
  section_chosen_by_the_outer_loop();
  no_iterations();
  combined_forms();
  return check_status();
}
