// Where the true result of a math function is exact, a region gives it if the C library does.
// devices: multicore
// flags: -D_GNU_SOURCE
// also: -march=native
// also: -march=native -mprefer-vector-width=256
// also: -march=native -mprefer-vector-width=128
#include "check.h"
#include <math.h>

enum { N = 4096 };

static long double power(long double base, long exponent) {
  long double result = 1;
  for (long i = 0; i < (exponent < 0 ? -exponent : exponent); i++)
    result *= base;
  return exponent < 0 ? 1 / result : result;
}

// first, second and exact are expressions of k.
#define TRY_TYPE(type, call, first, second, exact) \
  do { \
    static type x[N], y[N], got[N]; \
    static long double wanted[N]; \
    FILL(k, N, wanted, exact); \
    FILL(k, N, x, (type)(first)); \
    FILL(k, N, y, (type)(second)); \
    ACC(parallel loop) \
    for (int i = 0; i < N; i++) \
      got[i] = call; \
    CHECK_EACH(i, N, got[i] == wanted[i] || call != wanted[i], 1); \
  } while (0)

#define TRY(function, argument, exact) \
  TRY_TYPE(double, function(x[i]), argument, 0, exact); \
  TRY_TYPE(float, function##f(x[i]), argument, 0, exact)

#define TRY_TWO(function, first, second, exact) \
  TRY_TYPE(double, function(x[i], y[i]), first, second, exact); \
  TRY_TYPE(float, function##f(x[i], y[i]), first, second, exact)

static void roots_and_powers(void) {
  TRY(cbrt, power(k - 2000, 3), (long double)k - 2000);
  TRY(exp2, k % 240 - 120, power(2, k % 240 - 120));
  TRY(log2, power(2, k % 240 - 120), k % 240 - 120);
  TRY(exp10, k % 23, power(10, k % 23));
  TRY(log10, power(10, k % 23), k % 23);
  TRY_TWO(hypot, 20 * k, 21 * k, 29 * k);
  TRY_TWO(pow, k / 12 - 170, k % 12, power(k / 12 - 170, k % 12));
  TRY_TWO(pow, (k / 8) / 16.0L, k % 8, power((k / 8) / 16.0L, k % 8));
  TRY_TWO(pow, k * k, 0.5 + k % 2, power(k, 1 + 2 * (k % 2)));
  TRY_TWO(pow, power(2, k % 8), -(k % 15), power(2, -(k % 8) * (k % 15)));
}

static void lone_points(void) {
  TRY(exp, 0, 1);
  TRY(expm1, 0, 0);
  TRY(log, 1, 0);
  TRY(log1p, 0, 0);
  TRY(sin, 0, 0);
  TRY(cos, 0, 1);
  TRY(tan, 0, 0);
  TRY(asin, 0, 0);
  TRY(acos, 1, 0);
  TRY(atan, 0, 0);
  TRY_TWO(atan2, 0, k + 1, 0);
  TRY(sinh, 0, 0);
  TRY(cosh, 0, 1);
  TRY(tanh, k % 2 ? 0 : INFINITY, k % 2 ? 0 : 1);
  TRY(asinh, 0, 0);
  TRY(acosh, 1, 0);
  TRY(atanh, 0, 0);
  TRY(erf, k % 2 ? 0 : INFINITY, k % 2 ? 0 : 1);
  TRY(erfc, k % 2 ? 0 : -INFINITY, k % 2 ? 1 : 2);
}

int main(void) {
  roots_and_powers();
  lone_points();
  return check_status();
}
