// A range that cannot be mapped as it is stops the program.
// devices: sim nvidia
// needs: fork
#include "stops.h"

static double pool[64];
static int chosen[32] = {1};

static void runs_into_a_neighbour(void) {
  double *before = pool, *p = pool + 8, *after = pool + 16;
#pragma acc data copy(before[0 : 8], after[0 : 8])
  {
    double *own = p;
    WILL_SAY("own[0:32]");
#pragma acc kernels
    for (int i = 0; i < 32; i++)
      if (chosen[i])
        own[i] = 1;
  }
}

static void compared_with_a_mark(void) {
  double *p = pool, *mark = pool + 60;
  WILL_SAY("not present");
#pragma acc kernels
  for (int i = 0; i < 32; i++)
    p[i] = p + i < mark;
}

int main(void) {
  CHECK_STOPS(runs_into_a_neighbour);
  CHECK_STOPS(compared_with_a_mark);
  return check_status();
}
