// With no reduction clause, a minimum, a maximum or a product gives C's result.
// flags: -Wno-acc-implicit-reduction
// also: -O3 -march=native
#include "check.h"
#include <math.h>

enum { N = 4000 };
static double x[N];

static int is_same(double got, double wanted) {
  return isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted);
}

#define TRY_UNDER(update, ...) \
  do { \
    double m = first, v; \
    for (int i = 0; i < N; i++) { \
      v = x[i]; \
      update; \
    } \
    double wanted = m; \
    m = first; \
    ACC(__VA_ARGS__) \
    for (int i = 0; i < N; i++) { \
      double v = x[i]; \
      update; \
    } \
    CHECK(is_same(m, wanted)); \
  } while (0)

#define TRY(update) \
  TRY_UNDER(update, kernels); \
  TRY_UNDER(update, parallel loop)

static void extremes(double first) {
  TRY(m = m > v ? m : v);
  TRY(m = v > m ? v : m);
  TRY(m = m < v ? m : v);
  TRY(if (v >= m) m = v);
  TRY(if (!(v <= m)) m = v);
}

static void plain_inner_loop(void) {
  double residuals[8];
#pragma acc parallel loop
  for (int row = 0; row < 8; row++) {
    double m = 0;
    for (int i = 0; i < N; i++)
      m = m > x[i] ? m : x[i];
    residuals[row] = m;
  }
  CHECK_EACH(row, 8, !isnan(residuals[row]), 0);
}

static void product(double first) {
  FILL(i, N, x, i % 2 ? 0x1p-900 : 0x1p900);
  TRY(m *= v);
}

int main(void) {
  FILL(i, N, x, i * 37 % 101);
  extremes(3);
  extremes(NAN);
  x[N / 3] = NAN;
  extremes(3);
  x[N - 1] = NAN;
  extremes(3);
  plain_inner_loop();
  FILL(i, N, x, i % 7 == 2 ? -0.0 : 0.0);
  extremes(-0.0);
  product(1);
  return check_status();
}
