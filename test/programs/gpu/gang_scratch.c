// A gang loop that works in its gang's own memory is not spread over the gang's threads, however
// the pointer to that memory was made.
#include "check.h"
#include <stdint.h>

enum { N = 256 };
static int which[N], out[N];

#define USE_AS_SCRATCH(scratch) \
  ACC(loop gang) \
  for (int i = 0; i < N; i++) { \
    for (int k = 0; k < 4; k++) \
      (scratch)[k] = i + k; \
    out[i] = (scratch)[which[i]]; \
  }

static void check_out(void) {
  CHECK_EACH(i, N, out[i], i + which[i]);
  FILL(i, N, out, -1);
}

int main(int argc, char **argv) {
  (void)argv;
  FILL(i, N, which, i * 7 % 4);
  int shared[8], *section = shared;
#pragma acc parallel num_gangs(2)
  {
    int first[4], second[4], *chosen = argc > 1 ? first : second;
    USE_AS_SCRATCH(chosen)
  }
  check_out();
#pragma acc parallel num_gangs(2) private(shared)
  {
    int *rounded = (int *)(((uintptr_t)shared + 15) & ~(uintptr_t)15);
    USE_AS_SCRATCH(rounded)
  }
  check_out();
#pragma acc parallel num_gangs(2) private(section[0:8])
  {
    int *moved = section;
    moved += argc;
    USE_AS_SCRATCH(moved)
  }
  check_out();
  return check_status();
}
