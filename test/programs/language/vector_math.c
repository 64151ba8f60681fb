// Vector math is within 4 units in the last place, and -fveclib=none gives the C library's own
// results.
// devices: multicore
// flags: -D_GNU_SOURCE
// also: -march=native
// also: -fveclib=none -DEXACT
#include "check.h"
#include <math.h>

enum { N = 1003 };

#ifdef EXACT
#define IS_CLOSE(type, function, suffix, got, ...) ((got) == function##suffix(__VA_ARGS__))
#else
#define IS_CLOSE(type, function, suffix, got, ...) \
  (fabsl((got) - function##l(__VA_ARGS__)) <= \
   4 * (nextafter##suffix(fabs##suffix(got), INFINITY) - fabs##suffix(got)))
#endif

// The arguments are expressions of x[i], which goes from 0 to 1.
#define TRY_TYPE(type, suffix, function, ...) \
  do { \
    type x[N], y[N]; \
    FILL(i, N, x, (type)(i + 1) / (N + 1)); \
    ACC(parallel loop) \
    for (int i = 0; i < N; i++) \
      y[i] = function##suffix(__VA_ARGS__); \
    CHECK_EACH(i, N, IS_CLOSE(type, function, suffix, y[i], __VA_ARGS__), 1); \
  } while (0)

#define TRY(...) \
  TRY_TYPE(double, , __VA_ARGS__); \
  TRY_TYPE(float, f, __VA_ARGS__)

// No lane may take the logarithm that its branch rules out.
static void under_a_condition(void) {
  double y[N];
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    y[i] = i % 3 == 1 ? log(i % 3) : -1;
  CHECK_EACH(i, N, y[i], i % 3 == 1 ? 0 : -1);
}

int main(void) {
  TRY(exp, 64 * x[i]);
  TRY(log, 16 * x[i]);
  TRY(sin, 128 * x[i]);
  TRY(cos, 128 * x[i]);
  TRY(pow, 8 * x[i], 4 * x[N - 1 - i]);
  TRY(atan2, x[i], -x[N - 1 - i]);
  TRY(erfc, 4 * x[i]);
  TRY(tanh, 4 * x[i]);
  under_a_condition();
  return check_status();
}
