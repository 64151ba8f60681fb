// Under -fwrapv a counter may wrap round on its way to its bound.
// flags: -fwrapv -Wno-sign-compare
// also: -O3 -march=native
#include "check.h"
#include <limits.h>

#define TRIPS(heading, ...) \
  ({ \
    long trips = 0; \
    ACC(__VA_ARGS__) \
    for \
      heading trips++; \
    trips; \
  })

int main(void) {
  volatile int hidden = INT_MAX - 50;
  int high = hidden, low = INT_MIN + 49;
  CHECK_EQ(TRIPS((int i = high; i != low; i++), kernels), 100);
  CHECK_EQ(TRIPS((int i = low; i != high; i--), kernels), 100);
  CHECK_EQ(TRIPS((int i = high; i != low; i++), kernels loop), 100);
  CHECK_EQ(TRIPS((int i = high; i != low; i++), parallel loop reduction(+ : trips)), 100);
  CHECK_EQ(TRIPS((int i = high; i > 0; i += 10), kernels), 6);
  CHECK_EQ(TRIPS((unsigned i = 0; i < UINT_MAX - 1000000000; i += 3000000000U), kernels loop), 4);
  unsigned long far = 1UL << 40;
  CHECK_EQ(TRIPS((int i = high; (unsigned long)i < far; i++), kernels), 51);
  CHECK_EQ(TRIPS((int i = high; i < far; i++), parallel loop reduction(+ : trips)), 51);
  return check_status();
}
