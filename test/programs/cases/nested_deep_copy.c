// Checks a hand-written two-level deep copy: members attach top-down and detach bottom-up.
// prints: ok
#include <stdio.h>
#include <stdlib.h>
struct lane {
  int len;
  long *v;
};
struct road {
  int n;
  struct lane *lane;
};
int main(void) {
  enum { N = 9 };
  struct road *r = malloc(sizeof *r);
  long *host[N];
  int bad = 0;
  r->n = N;
  r->lane = malloc(N * sizeof *r->lane);
  for (int k = 0; k < N; k++) {
    r->lane[k].len = 5 + 11 * k;
    host[k] = r->lane[k].v = malloc(r->lane[k].len * sizeof(long));
    for (int j = 0; j < r->lane[k].len; j++)
      host[k][j] = j;
  }
#pragma acc enter data copyin(r[0:1])
#pragma acc enter data copyin(r->lane[0:N])
  for (int k = 0; k < N; k++) {
#pragma acc enter data copyin(r->lane[k].v[0:r->lane[k].len])
  }
#pragma acc parallel loop gang present(r[0:1])
  for (int k = 0; k < r->n; k++) {
#pragma acc loop vector
    for (int j = 0; j < r->lane[k].len; j++)
      r->lane[k].v[j] += 500 * k;
  }
  for (int k = 0; k < N; k++) {
#pragma acc exit data copyout(r->lane[k].v[0:r->lane[k].len])
  }
#pragma acc exit data copyout(r->lane[0:N])
#pragma acc exit data copyout(r[0:1])
  for (int k = 0; k < N; k++) {
    bad += r->lane[k].v != host[k];
    for (int j = 0; j < 5 + 11 * k; j++)
      bad += host[k][j] != j + 500 * k;
  }
  for (int k = 0; k < N; k++)
    free(host[k]);
  free(r->lane);
  free(r);
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
