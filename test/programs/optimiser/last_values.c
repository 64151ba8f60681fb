// What a loop leaves in a variable is what it would leave in order, whoever runs its iterations.
// also: -O3 -march=native
#include "check.h"
#include <math.h>

enum { N = 4096, ROWS = 64, WIDTH = 128 };
static double a[N], b[N], out[N], grid[ROWS][WIDTH];
static int is_marked[ROWS];

static void inner_loop_sets_a_flag(int marked) {
  int flag = 0;
  FILL(i, ROWS, is_marked, i == marked);
#pragma acc kernels
  for (int i = 0; i < ROWS; i++) {
    int mark = is_marked[i];
    for (int j = 0; j < WIDTH; j++) {
      if (mark)
        flag = 1;
      grid[i][j] = i + j;
    }
  }
  CHECK_EQ(flag, marked >= 0);
}

static void one_row_sets_a_position(int marked) {
  int position = -1;
  FILL(i, ROWS, is_marked, i == marked);
#pragma acc parallel loop gang copy(position)
  for (int i = 0; i < ROWS; i++) {
    int mark = is_marked[i];
#pragma acc loop vector
    for (int j = 0; j < WIDTH; j++)
      if (mark) {
        position = i;
        grid[i][j] = position;
      }
  }
  CHECK_EQ(position, marked);
}

static void all_or_none_of_a_nest(int sets) {
  int last = -1;
#pragma acc kernels
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < WIDTH; j++) {
      if (sets)
        last = i + j;
      grid[i][j] = i;
    }
  CHECK_EQ(last, sets ? ROWS + WIDTH - 2 : -1);
}

#define LAST_VALUE(...) \
  do { \
    FILL(i, N, a, i); \
    ACC(parallel num_gangs(4)) \
    { \
      double last = -1; \
      ACC(loop __VA_ARGS__) \
      for (int i = 0; i < N; i++) { \
        last = a[i]; \
        b[i] = last; \
      } \
      ACC(loop gang) \
      for (int i = 0; i < N; i++) \
        out[i] = last; \
    } \
    CHECK_EACH(i, N, out[i], N - 1); \
  } while (0)

static void every_gang_sees_the_last_value(void) {
  LAST_VALUE(auto);
  LAST_VALUE(auto gang);
  LAST_VALUE(independent);
  LAST_VALUE(vector);
}

static void search(void) {
  FILL(i, N, a, i == 5 ? -1 : 1);
#pragma acc parallel
  {
    int position = -1;
#pragma acc loop
    for (int i = 0; i < N; i++) {
      b[i] = 2 * a[i];
      if (a[i] < 0)
        position = i;
    }
#pragma acc loop
    for (int i = 0; i < N; i++)
      out[i] = position;
  }
  CHECK_EACH(i, N, out[i], 5);
}

static void some_iterations_set_elements(void) {
#pragma acc parallel
  {
    double ends[2] = {0, 0};
#pragma acc loop vector
    for (int i = 0; i < N; i++) {
      b[i] = i;
      if (i == 0)
        ends[0] = 7;
      if (i == N - 1)
        ends[1] = 9;
    }
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = ends[0] + ends[1];
  }
  CHECK_EACH(i, N, out[i], 16);
}

// The gangs sum N ones in 'sum', and then do as the statement says.
#define TOTAL(clause, ...) \
  ({ \
    double total = 0; \
    ACC(parallel num_gangs(4) clause) \
    { \
      double sum = 0; \
      ACC(loop vector reduction(+ : sum)) \
      for (int i = 0; i < N; i++) \
        sum += a[i]; \
      __VA_ARGS__; \
    } \
    total; \
  })

static void parts_of_a_sum(void) {
  FILL(i, N, a, 1);
  CHECK_EQ(TOTAL(reduction(+ : total), total += sum), N);
  CHECK_EQ(TOTAL(reduction(+ : total), total += 0.5 * sum), N / 2);
  CHECK_EQ(TOTAL(reduction(+ : total), total += sum * sum), N * N);
  CHECK_EQ(TOTAL(reduction(+ : total), total += sqrt(sum)), 64);
  CHECK_EQ(TOTAL(reduction(+ : total), total += sum > N / 2), 1);
  CHECK_EQ(TOTAL(reduction(max : total), total = fmax(total, sum)), N);
  CHECK_EQ(TOTAL(reduction(max : total), if (sum > total) total = sum), N);
  CHECK_EQ(TOTAL(copy(total), ACC(atomic) total += sum), N);
  CHECK_EQ(TOTAL(reduction(+ : total), total += sum; out[0] = sum), N);
  CHECK_EQ(out[0], N);
}

static void reversal_through_a_copy(void) {
  FILL(i, WIDTH, a, i);
#pragma acc parallel num_gangs(4)
  {
    double copy[WIDTH];
#pragma acc loop vector
    for (int i = 0; i < WIDTH; i++)
      copy[i] = a[i];
#pragma acc loop gang
    for (int i = 0; i < WIDTH; i++)
      a[i] = copy[WIDTH - 1 - i];
  }
  CHECK_EACH(i, WIDTH, a[i], WIDTH - 1 - i);
}

int main(void) {
  inner_loop_sets_a_flag(-1);
  inner_loop_sets_a_flag(3);
  for (int run = 0; run < 100; run++)
    one_row_sets_a_position(run % ROWS);
  all_or_none_of_a_nest(0);
  all_or_none_of_a_nest(1);
  every_gang_sees_the_last_value();
  search();
  some_iterations_set_elements();
  parts_of_a_sum();
  reversal_through_a_copy();
  return check_status();
}
