// Checks implicit scalars under default(present): copied by kernels, firstprivate in parallel.
// flags: -Wno-acc-lost-value
// prints: ok
#include <stdio.h>
int main(void) {
  enum { N = 200 };
  int a[N], total = 4, scratch = 9, bad = 0;
  for (int i = 0; i < N; i++)
    a[i] = 1;
#pragma acc data copy(a)
  {
#pragma acc kernels default(present)
    {
      for (int i = 1; i < N; i++)
        a[i] += a[i - 1]; /* must stay in order */
      for (int i = 0; i < N; i++)
        total += a[i];
    }
#pragma acc parallel num_gangs(1) default(present)
    {
      scratch += 1;
      a[0] = scratch;
    }
  }
  bad += total != 4 + N * (N + 1) / 2 || a[0] != 10 || a[N - 1] != N;
#ifdef _OPENACC
  bad += scratch != 9;
#endif
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
