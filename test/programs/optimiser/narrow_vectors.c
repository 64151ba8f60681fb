// A private array is the same to the vectors of several registers and to those of one, which take
// the last iterations.
#include "check.h"

enum { N = 100 };
static volatile int one = 1;

#define WEIGH(sum, a, i, m) \
  { \
    int w[4]; \
    w[0] = w[1] = w[2] = w[3] = 1; \
    w[m & 3] = a[i]; \
    if (a[i] > m && m) \
      w[(m + 1) & 3] = a[i] * 2; \
    sum += w[1] * 3 + w[2] * a[i]; \
  }

static void weigh(int n, int m, const int *a) {
  int sum = 0, wanted = 0;
#pragma acc parallel loop reduction(+ : sum) num_gangs(1) copyin(a[0 : n])
  for (int i = 0; i < n; i++)
    WEIGH(sum, a, i, m)
  for (int i = 0; i < n; i++)
    WEIGH(wanted, a, i, m)
  CHECK_EQ(sum, wanted);
}

int main(void) {
  int a[N];
  FILL(i, N, a, i);
  for (int n = 1; n < N; n += 11)
    weigh(n, one, a);
  return check_status();
}
