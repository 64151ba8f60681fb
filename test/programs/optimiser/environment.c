// A region keeps to the rounding mode and traps of its caller, and to errno.
// flags: -D_GNU_SOURCE
// also: -O3 -march=native
// also: -march=native -ffp-model=strict
// devices: multicore sim
#include "check.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>

enum { N = 100003 };
static double x[N], y[N];

static __attribute__((noinline)) double scalar_sine(double v) { return sin(v); }

static __attribute__((noinline)) double scalar_third(double v) { return v / 3; }

static void rounding_mode(int mode) {
  FILL(i, N, x, i / 7.0);
  fesetround(mode);
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    y[i] = sin(x[i]);
#pragma acc wait
  CHECK_EACH(i, N, y[i], scalar_sine(x[i]));
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    y[i] = x[i] / 3;
#pragma acc wait
  CHECK_EACH(i, N, y[i], scalar_third(x[i]));
  fesetround(FE_TONEAREST);
}

static void idle_lanes_do_not_trap(void) {
  FILL(i, N, x, i % 3 + 1);
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    y[i] = sqrt(x[i] - 1) + 1 / x[i];
  fedisableexcept(FE_ALL_EXCEPT);
  CHECK_EQ(y[1], 1.5);
}

static void flags_reach_the_caller(void) {
#pragma STDC FENV_ACCESS ON
  FILL(i, N, x, i == N - 1 ? 0 : 2);
  feclearexcept(FE_ALL_EXCEPT);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    y[i] = x[i] > 0 ? 1 / x[i] : 0;
  CHECK(!fetestexcept(FE_ALL_EXCEPT));
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    y[i] = 1 / x[i];
  CHECK(fetestexcept(FE_DIVBYZERO));
}

static void constants_are_rounded_when_the_region_runs(void) {
#pragma STDC FENV_ACCESS ON
  double third[2];
  for (int up = 0; up < 2; up++) {
    fesetround(up ? FE_UPWARD : FE_DOWNWARD);
#pragma acc serial
    third[up] = 1.0 / 3;
  }
  fesetround(FE_TONEAREST);
  CHECK(third[0] < third[1]);
}

static void errors_in_errno(void) {
  int errors = 0;
  FILL(i, N, x, i % 10 ? 1 : -1);
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    errno = 0;
    y[i] = log(x[i]);
    errors += errno == EDOM;
  }
  CHECK_EQ(errors, N / 10 + 1);
}

int main(void) {
  rounding_mode(FE_UPWARD);
  rounding_mode(FE_TOWARDZERO);
  idle_lanes_do_not_trap();
  flags_reach_the_caller();
  constants_are_rounded_when_the_region_runs();
  errors_in_errno();
  return check_status();
}
