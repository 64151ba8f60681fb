// Managed memory needs no clauses, but the host still has to wait.
// flags: -gpu=managed
// also: -gpu=mem:unified
#include <stdlib.h>

enum { N = 100 };
static volatile double sink;

int main(void) {
  double *a = calloc(N, sizeof *a);
  a[1] = 1;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] += 1;
  sink = a[2];
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    a[i] += 1; // NOTE "written here"
  sink = a[2]; // FAULT missing-wait "'a[2]'" "wait(1)"
#pragma acc wait(1)
  sink = a[2];
  free(a);
}
