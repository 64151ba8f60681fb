// Checks dynamic reference counts: data stays present until the last exit, and finalize ends it at
// once.
// prints: ok
#include <stdio.h>
#include <stdlib.h>
enum { N = 500 };
static void add(int *p, int d) {
#pragma acc parallel loop present(p[0:N])
  for (int i = 0; i < N; i++)
    p[i] += d;
}
int main(void) {
  int *p = malloc(N * sizeof *p), bad = 0;
  for (int i = 0; i < N; i++)
    p[i] = i;
#pragma acc enter data copyin(p[0:N])
  add(p, 1);
#pragma acc enter data copyin(p[0:N])
  add(p, 10);
#pragma acc exit data copyout(p[0:N])
  add(p, 100);
#pragma acc exit data copyout(p[0:N])
  for (int i = 0; i < N; i++) {
    bad += p[i] != i + 111;
    p[i] = -i;
  }
#pragma acc enter data copyin(p[0:N])
#pragma acc enter data create(p[0:N])
#pragma acc enter data create(p[0:N])
  add(p, 7);
#pragma acc exit data copyout(p[0:N]) finalize
  for (int i = 0; i < N; i++)
    bad += p[i] != 7 - i;
  free(p);
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
