// fmax and fmin with no reduction clause meet no NaN but the program's own.
// flags: -D_GNU_SOURCE -Wno-acc-implicit-reduction
// also: -O3 -march=native
// also: -ffast-math
#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 5000 };
static double x[N];

static double largest_above(double first, double floor, int n) {
  double m = first;
#pragma acc kernels
  for (int i = 0; i < n; i++)
    if (x[i] > floor)
      m = fmax(m, x[i]);
  return m;
}

static double smallest(double first, int n) {
  double m = first;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    m = fmin(m, x[i]);
  return m;
}

int main(void) {
  FILL(i, N, x, i % 5 + 1);
  feenableexcept(FE_INVALID);
  CHECK_EQ(largest_above(0, 4, N), 5);
  CHECK_EQ(smallest(3, N), 1);
  fedisableexcept(FE_INVALID);
  CHECK_EQ(largest_above(0, 4, N), 5);
  CHECK_EQ(largest_above(2, 9, N), 2);
  CHECK_EQ(largest_above(7, 0, 0), 7);
  CHECK(!fetestexcept(FE_INVALID));
#ifndef __FAST_MATH__
  CHECK_EQ(smallest(NAN, N), 1);
  CHECK(isnan(largest_above(NAN, 9, N)));
#endif
  return check_status();
}
