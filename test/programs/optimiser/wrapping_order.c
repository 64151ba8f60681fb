// Under -fwrapv a signed counter that is compared as unsigned still rises when it wraps, so its
// loop can end.
// flags: -fwrapv -Wno-sign-compare
// also: -O3 -march=native
#include "check.h"
#include <limits.h>

enum { N = 256 };
static long out[N];

#define TRIPS(first, bound, ...) \
  ({ \
    long trips = 0; \
    ACC(__VA_ARGS__) \
    for (int i = first; i < bound; i++) \
      trips++; \
    trips; \
  })

#define CHECK_COUNTERS(...) \
  do { \
    FILL(k, N, out, 0); \
    ACC(__VA_ARGS__ copy(out)) \
    for (int i = high; i < end; i++) \
      out[i - high] = i; \
    CHECK_EACH(k, N, out[k], high + (int)k); \
  } while (0)

int main(void) {
  volatile int hidden = INT_MAX - 100;
  int high = hidden;
  unsigned end = high + N;
  size_t beyond = (size_t)high + 1000, within = (size_t)high + 50, wrapped = high + N;
  CHECK_EQ(TRIPS(high, beyond, kernels), 101);
  CHECK_EQ(TRIPS(high, beyond, kernels loop), 101);
  CHECK_EQ(TRIPS(high, within, kernels), 50);
  CHECK_EQ(TRIPS(high, within, kernels loop), 50);
  CHECK_EQ(TRIPS(high, wrapped, kernels), N);
  CHECK_COUNTERS(kernels);
  CHECK_COUNTERS(kernels loop);
  CHECK_COUNTERS(parallel loop);
  return check_status();
}
