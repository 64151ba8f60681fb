// A struct in managed memory may point to data that a clause has to copy.
// flags: -gpu=managed
#include "check.h"
#include <stdlib.h>

enum { N = 4 };

int main(void) {
  static double table[N] = {1, 2, 3, 4};
  struct model {
    int steps;
    double *x;
  } *m = calloc(1, sizeof *m);
  m->x = table;
#pragma acc serial copy(m->x[0:N])
  {
    for (int i = 0; i < N; i++)
      m->x[i] *= 2;
    m->steps++;
  }
  CHECK_EACH(i, N, table[i], 2 * (i + 1));
  CHECK(m->x == table && m->steps == 1);
  free(m);
  return check_status();
}
