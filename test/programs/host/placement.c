// Directives wherever a statement may stand.
// flags: -Wno-dangling-else
// also: -O0 -g
#include "check.h"

static int branch(int outer, int inner) {
  int taken[1] = {0};
  if (outer)
#pragma acc serial
    if (inner)
      taken[0] = 1;
    else
      taken[0] = 2;
  else
#pragma acc data copy(taken)
#pragma acc parallel loop
    for (int i = 0; i < 1; i++)
      taken[i] = 3;
  return taken[0];
}

static int else_after_construct(int condition) {
  int taken = 0;
  if (condition)
#pragma acc data copy(taken)
#pragma acc serial
    taken = 1;
  else
    taken = 2;
  return taken;
}

static void dangling_else(void) {
  CHECK_EQ(branch(1, 1), 1);
  CHECK_EQ(branch(1, 0), 2);
  CHECK_EQ(branch(0, 1), 3);
  CHECK_EQ(else_after_construct(1), 1);
  CHECK_EQ(else_after_construct(0), 2);
}

static void loop_bodies(void) {
  int n[1] = {0};
  while (n[0] < 2)
#pragma acc serial
    n[0]++;
  do
#pragma acc kernels
    n[0] += 10;
  while (n[0] < 30);
  for (int round = 1; round < 3; round++)
#pragma acc serial
    n[0] += 100 * round;
  CHECK_EQ(n[0], 332);
}

static void switch_cases(void) {
  int n[1] = {0};
  for (int i = 0; i < 3; i++)
    switch (i) {
    case 0:
#pragma acc serial
      n[0] += 1;
      break;
    case 1: {
#pragma acc enter data copyin(n)
#pragma acc serial
      n[0] += 10;
#pragma acc exit data copyout(n)
    }
    default:
#pragma acc serial
      n[0] += 100;
    }
  CHECK_EQ(n[0], 211);
}

#define SUM_TO(n) \
  ({ \
    int sum = 0; \
    _Pragma("acc parallel loop reduction(+:sum)") for (int i = 1; i <= (n); i++) sum += i; \
    sum; \
  })

static void statement_expressions(void) {
  int n = 10, both = SUM_TO(n) + SUM_TO(4);
  int row[] = {1, n > 5 ? SUM_TO(3) : 0};
  CHECK_EQ(both, 65);
  CHECK_EQ(row[1], 6);
  while (SUM_TO(n) > 10)
    n--;
  CHECK_EQ(n, 4);
}

static void empty_bodies(void) {
  int n = 1;
#pragma acc parallel copy(n)
  ;
#pragma acc data copy(n)
  {
  }
#pragma acc kernels
  {
  }
#pragma acc parallel loop reduction(+:n)
  for (int i = 0; i < 10; i++)
    ;
  CHECK_EQ(n, 1);
}

static void positions_survive(void) {
  int inside = 0, before = __LINE__;
#pragma acc serial copy(inside)
  {
    inside = __LINE__;
  }
  CHECK_EQ(inside, before + 3);
  CHECK_EQ(__builtin_LINE(), __LINE__);
}

int main(void) {
  dangling_else();
  loop_bodies();
  switch_cases();
  statement_expressions();
  empty_bodies();
  positions_survive();
  return check_status();
}
