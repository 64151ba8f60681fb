// A clause that names one element leaves the others as they are, however each is spelled.
// flags: -Wno-acc-loop-dependence
#include "check.h"

enum { N = 64 };
static volatile int zero = 0;

static void into_the_first_element(void) {
  int a[N];
  FILL(i, N, a, 1);
#pragma acc parallel loop reduction(+ : a[0]) copy(a)
  for (int j = 1; j < N; j++)
    a[0] += a[j];
  CHECK_EACH(i, N, a[i], i == 0 ? N : 1);
}

static void into_the_first_of_each_row(int width) {
  int a[4][N];
  FILL(i, 4 * N, (&a[0][0]), 1);
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 4; i++) {
#pragma acc loop reduction(+ : a[i][0])
    for (int j = 1; j < width; j++)
      a[i][0] += a[i][j];
  }
  CHECK_EACH(i, 4, a[i][0], width);
}

static void by_another_spelling(int k) {
  int a[4] = {0};
#pragma acc parallel loop reduction(+ : a[0]) copy(a)
  for (int j = 0; j < 10000; j++) {
    a[0] += 1;
    a[k] += 2;
  }
  CHECK_EQ(a[0], 30000);
#pragma acc parallel loop reduction(+ : a[1], a[2]) copy(a)
  for (int j = 0; j < 10000; j++)
    a[1 + j % 2] += 1;
  CHECK_EACH(i, 2, a[1 + i], 5000);
}

int main(void) {
  into_the_first_element();
  into_the_first_of_each_row(N + zero);
  by_another_spelling(zero);
  return check_status();
}
