// Each thread grows and shrinks a block of its own.
// flags: -Wacc-host-only
#include "check.h"
#include <stdint.h>
#include <stdlib.h>

enum { N = 40 };

// Returns the sum of the first half of the squares below count.
static long grow_and_shrink(int count) {
  long *squares = NULL, sum = 0;
  for (int k = 0; k < count; k++) {
    squares = realloc(squares, (k + 1) * sizeof *squares);
    squares[k] = k * k;
  }
  squares = realloc(squares, (count / 2 + 1) * sizeof *squares);
  for (int k = 0; k < count / 2; k++)
    sum += squares[k];
  sum += (uintptr_t)squares % 16;
  free(squares);
  return sum;
}

int main(void) {
  long sums[N];
#pragma acc parallel loop copyout(sums)
  for (int i = 0; i < N; i++)
    sums[i] = grow_and_shrink(i);
  CHECK_EACH(i, N, sums[i], (i / 2 - 1) * (i / 2) * (2 * (i / 2) - 1) / 6);

  // A block outlives its region.
  char *text;
  int kept;
#pragma acc serial copyout(text)
  {
    text = calloc(3, 1);
    text[1] = 'k';
  }
  uintptr_t address = (uintptr_t)text;
#pragma acc serial copyout(kept)
  {
    char *longer = realloc((char *)address, 1000);
    kept = longer[0] == 0 && longer[1] == 'k' && longer[2] == 0;
    free(longer);
  }
  CHECK(kept);
  return check_status();
}
