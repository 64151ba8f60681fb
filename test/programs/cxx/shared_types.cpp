// Structs and narrow integers pass between the routines of C and those of C++.
// with: shared_types_in_c.c
// also: -O0
extern "C" {
#include "shared_types.h"
}
#include "check.h"

DEFINE_ROUTINES(cxx)

int main() {
  const double want[] = {6, 8, 33, 3, 102, 9};
  double got[6], got_in_c[6];
#pragma acc serial copyout(got)
  CALL_ROUTINES(c, got)
  CHECK_EACH(i, 6, got[i], want[i]);
  call_from_c(got_in_c);
  CHECK_EACH(i, 6, got_in_c[i], want[i]);
  return check_status();
}
