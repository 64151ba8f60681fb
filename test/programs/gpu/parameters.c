// A kernel may use more of the host's values than a GPU has room for among its parameters.
#include "check.h"

// clang-format off
#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n) TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4) \
                      TEN(F, n##5) TEN(F, n##6) TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)
// clang-format on
#define EACH(F) HUNDRED(F, 1) HUNDRED(F, 2) HUNDRED(F, 3)
#define DECLARE(n) double _Complex z##n = n + round;
#define ADD(n) sum += z##n;

enum { N = 40, ROUNDS = 3 };

int main(void) {
  double sums[ROUNDS][N];
#pragma acc data copyout(sums)
  {
    // Each launch must keep its own values while it waits in the queue.
    for (int round = 0; round < ROUNDS; round++) {
      EACH(DECLARE)
      _Bool is_odd = round % 2;
      short last = (short)-round;
#pragma acc parallel loop async(1)
      for (int i = 0; i < N; i++) {
        double _Complex sum = i;
        EACH(ADD)
        sums[round][i] = __real__ sum + is_odd + last;
      }
    }
#pragma acc wait
  }
  for (int round = 0; round < ROUNDS; round++)
    CHECK_EACH(i, N, sums[round][i], i + 150 * 499 + 299 * round + round % 2);
  return check_status();
}
