#include "shared_types.h"

DEFINE_ROUTINES(c)

void call_from_c(double got[6]) {
#pragma acc serial copyout(got[0 : 6])
  CALL_ROUTINES(cxx, got)
}
