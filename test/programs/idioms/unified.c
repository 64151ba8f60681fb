// With unified memory a region follows pointers to any memory, and data clauses move nothing.
// flags: -gpu=mem:unified
#include "transfers.h"
#include <stdlib.h>

enum { N = 10 };
static int fixed[N], offset;
#pragma acc declare create(offset)

#pragma acc routine seq
static int shifted(int x) { return x + offset; }

int main(void) {
  int local[N], sum = 0, doubled = 0;
  struct {
    int *a, *b, *c;
  } s = {fixed, local, malloc(sizeof local)};
  watch_transfers();
  FILL(i, N, fixed, i);
  FILL(i, N, local, 2 * i);
  offset = 1;
#pragma acc parallel loop copyin(s.c[0:N]) reduction(+ : sum) async
  for (int i = 0; i < N; i++)
    sum += s.c[i] = shifted(s.a[i] + s.b[i]);
#pragma acc kernels async
  doubled = 2 * sum;
#pragma acc wait
  CHECK_EACH(i, N, s.c[i], 3 * i + 1);
  CHECK_EQ(doubled, 290);
  CHECK(acc_deviceptr(local) == local && acc_is_present(s.c, sizeof local));
  CHECK_EQ(downloaded, 0);
  free(s.c);
  return check_status();
}
