// Checks that one name may recur in a directive's data clauses: an array twice, a struct with its
// members.
// prints: ok
#include <stdio.h>
#include <stdlib.h>
struct job {
  int n;
  int *in, *out;
};
int main(void) {
  enum { N = 257 };
  int add[N], bad = 0;
  struct job b = {N, malloc(N * sizeof(int)), malloc(N * sizeof(int))};
  for (int i = 0; i < N; i++) {
    b.in[i] = i;
    add[i] = 3;
  }
#pragma acc parallel loop copyin(add[0:N], b) copyin(b.in[0:N], add[0:N]) copyout(b.out[0:N])
  for (int i = 0; i < b.n; i++)
    b.out[i] = 2 * b.in[i] + add[i];
  for (int i = 0; i < N; i++)
    bad += b.out[i] != 2 * i + 3;
  free(b.in);
  free(b.out);
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
