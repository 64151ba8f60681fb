// With -fno-builtin a region calls what the link gives a name. So it does for another signature.
// A GPU refuses such calls, since the functions are no routines.
// devices: multicore sim
// flags: -fno-builtin
// with: own_library_functions.c
#include "check.h"

double cbrt(double);
int tan(int);

enum { N = 100 };

int main(void) {
  double y[N];
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    y[i] = cbrt(i) + tan(i);
  CHECK_EACH(i, N, y[i], 3 * i + 1);
  return check_status();
}
