// The variables named own_* get recipes that are not plain; see runs.h. Their reductions multiply,
// though the clauses say '+'. The factors are odd, so that no product wraps to 0.
#include "check.h"
#include "runs.h"

typedef unsigned long word;
enum { GANGS = 5, ROWS = 12, N = 600, SLOTS = 4 };
enum clause { PRIVATE, FIRSTPRIVATE, REDUCTION };
static word got[ROWS * N];

// How many copies there are is the device's choice, but each is made, filled, combined and
// destroyed once.
#define CHECK_RUNS(clause, fewest) check_runs(__LINE__, clause, fewest)
static void check_runs(int line, enum clause clause, long fewest) {
  long inits = take_runs(INIT);
  check_true(__FILE__, line, "inits >= fewest", inits >= fewest);
  check_equal(__FILE__, line, "copies", take_runs(COPY), clause == FIRSTPRIVATE ? inits : 0);
  check_equal(__FILE__, line, "combiners", take_runs(COMBINER), clause == REDUCTION ? inits : 0);
  check_equal(__FILE__, line, "destroys", take_runs(DESTROY), inits);
}

// Returns start times 2i+1, for each i from first up to end.
static word product(word start, int first, int end, int step) {
  for (int i = first; i < end; i += step)
    start *= 2 * i + 1;
  return start;
}

static void private_on_constructs(void) {
  word own_x = 1, own_a[SLOTS] = {0}, *own_p = own_a;
#pragma acc parallel num_gangs(GANGS) private(own_x, own_a[1:2], own_p[0:SLOTS])
#pragma acc loop gang
  for (int i = 0; i < N; i++)
    got[i] = own_x + own_a[1 + i % 2] + own_p[i % SLOTS];
  CHECK_EACH(i, N, got[i], 3 * PRIVATE_MARK);
  CHECK_RUNS(PRIVATE, 3 * GANGS);

#pragma acc serial private(own_x, own_a[0:2])
  got[0] = own_x + own_a[1];
  CHECK_EQ(got[0], 2 * PRIVATE_MARK);
  CHECK_RUNS(PRIVATE, 2);

#pragma acc parallel private(own_x)
  got[0] = own_x;
  CHECK_EQ(got[0], PRIVATE_MARK);
  CHECK_RUNS(PRIVATE, 1);
  CHECK_EQ(own_x, 1);
}

// An iteration may get the copy of an earlier one, so each leaves the mark as it found it.
static void private_on_loops(void) {
  word own_x = 1, own_a[SLOTS] = {0};
#pragma acc parallel loop gang private(own_x, own_a[0:SLOTS])
  for (int i = 0; i < N; i++) {
    word mark = own_a[i % SLOTS];
    own_a[i % SLOTS] = i;
    got[i] = own_x + mark + own_a[i % SLOTS];
    own_a[i % SLOTS] = mark;
  }
  CHECK_EACH(i, N, got[i], 2 * PRIVATE_MARK + i);
  CHECK_RUNS(PRIVATE, 2);

#pragma acc parallel loop gang vector private(own_x)
  for (int i = 0; i < N; i++)
    got[i] = own_x + i;
  CHECK_EACH(i, N, got[i], PRIVATE_MARK + i);
  CHECK_RUNS(PRIVATE, 1);

#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++)
#pragma acc loop vector private(own_x, own_a[0:SLOTS])
    for (int i = 0; i < N; i++)
      got[row * N + i] = own_x + own_a[2] + i;
  CHECK_EACH(i, ROWS * N, got[i], 2 * PRIVATE_MARK + i % N);
  CHECK_RUNS(PRIVATE, 2);
}

static void firstprivate(void) {
  word own_x = 5, own_a[SLOTS] = {10, 20, 30, 40}, *own_p = own_a;
#pragma acc parallel loop gang num_gangs(GANGS) firstprivate(own_x)
  for (int i = 0; i < N; i++)
    got[i] = own_x + i;
  CHECK_EACH(i, N, got[i], 5 + COPY_MARK + i);
  CHECK_RUNS(FIRSTPRIVATE, GANGS);

#pragma acc parallel loop gang vector num_gangs(GANGS) firstprivate(own_a[0:SLOTS], own_p[1:2])
  for (int i = 0; i < N; i++)
    got[i] = own_a[i % SLOTS] + own_p[1 + i % 2];
  CHECK_EACH(i, N, got[i], own_a[i % SLOTS] + own_a[1 + i % 2] + 2 * COPY_MARK);
  CHECK_RUNS(FIRSTPRIVATE, 2 * GANGS);

#pragma acc serial firstprivate(own_x, own_a[2:2])
  got[0] = ++own_x + ++own_a[3];
  CHECK_EQ(got[0], 6 + 41 + 2 * COPY_MARK);
  CHECK_RUNS(FIRSTPRIVATE, 2);
  CHECK_EQ(own_x, 5);
  CHECK_EQ(own_a[3], 40);
}

static void reductions_on_constructs(void) {
  word own_x = 7, own_a[SLOTS] = {2, 2, 2, 2};
#pragma acc parallel num_gangs(GANGS) reduction(+:own_x, own_a[1:2])
  {
    own_x *= 3;
    own_a[1] *= 5;
  }
  CHECK_EQ(own_x, 7 * 3 * 3 * 3 * 3 * 3);
  CHECK_EACH(i, SLOTS, own_a[i], i == 1 ? 2 * 5 * 5 * 5 * 5 * 5 : 2);
  CHECK_RUNS(REDUCTION, 2 * GANGS);

  own_x = 7;
#pragma acc serial reduction(+:own_x)
  own_x *= 3;
  CHECK_EQ(own_x, 21);
  CHECK_RUNS(REDUCTION, 1);
}

static void reductions_on_gang_loops(void) {
  word own_x = 7;
#pragma acc parallel loop gang num_gangs(GANGS) reduction(+:own_x)
  for (int i = 0; i < N; i++)
    own_x *= 2 * i + 1;
  CHECK_EQ(own_x, product(7, 0, N, 1));
  CHECK_RUNS(REDUCTION, GANGS);

  own_x = 9;
#pragma acc parallel loop gang vector reduction(+:own_x)
  for (int i = 0; i < N; i++)
    own_x *= 2 * i + 1;
  CHECK_EQ(own_x, product(9, 0, N, 1));
  CHECK_RUNS(REDUCTION, 1);

  word own_a[SLOTS] = {3, 3, 3, 3}, slots[SLOTS] = {5, 5, 5, 5}, *own_p = slots;
#pragma acc parallel loop gang vector num_gangs(GANGS) reduction(+:own_a[0:SLOTS], own_p[0:SLOTS])
  for (int i = 0; i < N; i++) {
    own_a[i % SLOTS] *= 2 * i + 1;
    own_p[i % SLOTS] *= 2 * i + 1;
  }
  CHECK_EACH(i, SLOTS, own_a[i], product(3, i, N, SLOTS));
  CHECK_EACH(i, SLOTS, slots[i], product(5, i, N, SLOTS));
  CHECK_RUNS(REDUCTION, 2 * GANGS);
}

// The originals are the gang's own, so a plain recipe would need no copy of the array.
static void reductions_on_vector_loops(void) {
#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++) {
    word own_x = 2 * row + 1;
#pragma acc loop vector reduction(+:own_x)
    for (int i = 0; i < N; i++)
      own_x *= 2 * i + 1;
    got[row] = own_x;
  }
  CHECK_EACH(row, ROWS, got[row], product(2 * row + 1, 0, N, 1));
  CHECK_RUNS(REDUCTION, ROWS);

#pragma acc parallel loop gang
  for (int row = 0; row < ROWS; row++) {
    word own_a[SLOTS] = {3, 3, 3, 3};
#pragma acc loop vector reduction(+:own_a[0:SLOTS])
    for (int i = 0; i < N; i++)
      own_a[i % SLOTS] *= 2 * i + 1;
    got[row] = own_a[row % SLOTS];
  }
  CHECK_EACH(row, ROWS, got[row], product(3, row % SLOTS, N, SLOTS));
  CHECK_RUNS(REDUCTION, ROWS);
}

static void reduction_on_both_levels(void) {
  word own_x = 7;
#pragma acc parallel loop gang reduction(+:own_x)
  for (int row = 0; row < ROWS; row++)
#pragma acc loop vector reduction(+:own_x)
    for (int i = 0; i < N; i++)
      own_x *= 2 * (row * N + i) + 1;
  CHECK_EQ(own_x, product(7, 0, ROWS * N, 1));
  CHECK_RUNS(REDUCTION, 1);
}

int main(void) {
  private_on_constructs();
  private_on_loops();
  firstprivate();
  reductions_on_constructs();
  reductions_on_gang_loops();
  reductions_on_vector_loops();
  reduction_on_both_levels();
  return check_status();
}
