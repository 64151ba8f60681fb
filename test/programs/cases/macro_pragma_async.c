// Checks directives built by _Pragma macros, run in order on one async queue with swapped pointers.
// prints: ok
#include <stdio.h>
#include <stdlib.h>
#define QUOTE(...) _Pragma(#__VA_ARGS__)
#define ACC(...) QUOTE(acc __VA_ARGS__)
#define QUEUE 3
#define EACH(...) ACC(parallel loop default(present) async(QUEUE) __VA_ARGS__)
int main(void) {
  enum { N = 1000, STEPS = 25 };
  long *u = malloc(N * sizeof *u), *v = malloc(N * sizeof *v), sum = 0;
  int bad = 0;
  for (int i = 0; i < N; i++)
    u[i] = i;
  ACC(enter data copyin(u [0:N]) create(v [0:N]) copyin(sum))
  for (int s = 1; s <= STEPS; s++) {
    EACH(present(u [0:N], v [0:N]))
    for (int i = 0; i < N; i++)
      v[i] = u[(i + 1) % N] + s;
    long *t = u;
    u = v;
    v = t;
  }
  EACH(present(u [0:N], sum) reduction(+ : sum))
  for (int i = 0; i < N; i++)
    sum += u[i];
  ACC(wait(QUEUE))
  ACC(exit data copyout(u [0:N], sum) delete(v [0:N]))
  long added = STEPS * (STEPS + 1) / 2;
  for (int i = 0; i < N; i++)
    bad += u[i] != (i + STEPS) % N + added;
  bad += sum != (long)N * (N - 1) / 2 + N * added;
  free(u);
  free(v);
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
