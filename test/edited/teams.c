// The variables named own_* get the recipes of runs.h, whose reductions multiply. The reductions of
// the arrays named even_* get a stride of 2.
#include "check.h"
#include "runs.h"

typedef unsigned long word;
enum { ROWS = 6, COLUMNS = 5, N = 100, MANY_GANGS = 70, BINS = 100 };
static word got[ROWS * COLUMNS * N];

#define CHECK_BALANCED() check_balanced(__LINE__)
static void check_balanced(int line) {
  long inits = take_runs(INIT);
  check_true(__FILE__, line, "inits > 0", inits > 0);
  check_equal(__FILE__, line, "destroys", take_runs(DESTROY), inits);
}

static word odd_product(word start, int count) {
  for (int i = 0; i < count; i++)
    start *= 2 * i + 1;
  return start;
}

static void on_worker_loops(void) {
  word own_x = 1;
#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++)
#pragma acc loop worker private(own_x)
    for (int column = 0; column < COLUMNS; column++) {
      if (column == 1)
        continue;
#pragma acc loop vector
      for (int i = 0; i < N; i++)
        got[(row * COLUMNS + column) * N + i] = own_x + i;
    }
  CHECK_EACH(i, ROWS * COLUMNS * N, got[i], i / N % COLUMNS == 1 ? 0 : PRIVATE_MARK + i % N);
  CHECK_BALANCED();

#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++) {
    word own_y = 2 * row + 1;
#pragma acc loop worker reduction(+:own_y)
    for (int column = 0; column < COLUMNS; column++)
#pragma acc loop vector reduction(+:own_y)
      for (int i = 0; i < N; i++)
        own_y *= 2 * (column * N + i) + 1;
    got[row] = own_y;
  }
  CHECK_EACH(row, ROWS, got[row], odd_product(2 * row + 1, COLUMNS * N));
  CHECK_BALANCED();
}

// Each warp makes and destroys its own copies.
static void inside_workers(void) {
  word own_x = 1;
#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++)
#pragma acc loop worker
    for (int column = 0; column < COLUMNS; column++)
#pragma acc loop seq private(own_x)
      for (int pass = 0; pass < 2; pass++)
#pragma acc loop vector
        for (int i = 0; i < N; i++)
          got[(row * COLUMNS + column) * N + i] = own_x + pass;
  CHECK_EACH(i, ROWS * COLUMNS * N, got[i], PRIVATE_MARK + 1);
  CHECK_BALANCED();
}

// Folding takes more than one round.
static void across_many_gangs(void) {
  word own_x = 3;
#pragma acc parallel loop gang num_gangs(MANY_GANGS) reduction(+:own_x)
  for (int i = 0; i < 10 * N; i++)
    own_x *= 2 * i + 1;
  CHECK_EQ(own_x, odd_product(3, 10 * N));
  CHECK_BALANCED();
}

#pragma acc routine vector
static word product_of_odds(int count) {
  word own_x = 1;
#pragma acc loop vector reduction(+:own_x)
  for (int i = 0; i < count; i++)
    own_x *= 2 * i + 1;
  return own_x;
}

// The routine cannot know that no other gang has the original.
#pragma acc routine vector
static void multiply_by_odds(word *own_p, int count) {
#pragma acc loop vector reduction(+:own_p[0:1])
  for (int i = 0; i < count; i++)
    own_p[0] *= 2 * i + 1;
}

static void in_routines(void) {
#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++) {
    got[row] = product_of_odds(N + row);
    multiply_by_odds(&got[row], N);
  }
  CHECK_EACH(row, ROWS, got[row], odd_product(odd_product(1, N + row), N));
  CHECK_BALANCED();
}

// The host runs the outer loop, and the copy lasts from one launch to the next.
static void around_launches(void) {
  word own_x = 1;
  FILL(i, N, got, 0);
#pragma acc kernels
#pragma acc loop seq private(own_x)
  for (int step = 0; step < 3; step++)
#pragma acc loop independent gang
    for (int i = 0; i < N; i++)
      got[i] += own_x;
  CHECK_EACH(i, N, got[i], 3 * PRIVATE_MARK);
  CHECK_BALANCED();
}

// With a stride of 1, shuffles would combine the first array and the second would be a histogram.
static void strided_reductions(void) {
  int even_few[8] = {0}, even_bins[2 * BINS + 2] = {0};
#pragma acc parallel loop copy(even_few, even_bins) reduction(+:even_few[1:3], even_bins[1:BINS])
  for (int i = 0; i < 30 * BINS; i++) {
    even_few[2 + 2 * (i % 3)] += 1;
    even_bins[2 + 2 * (i % BINS)] += 1;
  }
  CHECK_EACH(i, 8, even_few[i], i > 0 && i % 2 == 0 ? 10 * BINS : 0);
  CHECK_EACH(i, 2 * BINS + 2, even_bins[i], i > 0 && i % 2 == 0 ? 30 : 0);
}

int main(void) {
  on_worker_loops();
  inside_workers();
  across_many_gangs();
  in_routines();
  around_launches();
  strided_reductions();
  return check_status();
}
