// 'loop seq' before a while or a do loop, which nvc accepts.
// flags: -Wno-acc-while-loop
// also: -O0 -g
#include "check.h"

enum { N = 300 };

#pragma acc routine seq
static int digits(int n) {
  int count = 0;
#pragma acc loop seq
  do {
    count++;
    n /= 10;
  } while (n > 0);
  return count;
}

static int odd_part(int n) { return n / (n & -n); }

static void in_parallel_loop(void) {
  int odd[N], width[N];
#pragma acc parallel loop copyout(odd, width)
  for (int i = 0; i < N; i++) {
    int n = 4 * (i + 1), rounds = 0;
#pragma acc loop seq
    while (1) {
      if (++rounds < 3)
        continue;
#pragma acc loop seq
      while (n % 2 == 0)
        n /= 2;
      break;
    }
    odd[i] = n + rounds;
    width[i] = digits(i);
  }
  CHECK_EACH(i, N, odd[i], odd_part(i + 1) + 3);
  CHECK_EACH(i, N, width[i], 1 + (i >= 10) + (i >= 100));
}

static void with_clauses(void) {
  int result[N];
#pragma acc parallel loop copyout(result)
  for (int i = 0; i < N; i++) {
    int left = i, sum = 0, square = -1;
#pragma acc loop seq private(square) reduction(+ : sum)
    while (left > 0) {
      square = left * left;
      sum += square;
      left--;
    }
    result[i] = sum + square;
  }
  CHECK_EACH(i, N, result[i], i * (i + 1) * (2 * i + 1) / 6 - 1);
}

static void around_parallel_loops(void) {
  int a[N] = {0}, step = 0;
#pragma acc kernels loop seq copy(a, step)
  while (step < 5) {
#pragma acc loop independent
    for (int i = 0; i < N; i++)
      a[i] = 2 * a[i] + step;
    step++;
  }
  CHECK_EQ(step, 5);
  CHECK_EACH(i, N, a[i], 26);
}

int main(void) {
  in_parallel_loop();
  with_clauses();
  around_parallel_loops();
  return check_status();
}
