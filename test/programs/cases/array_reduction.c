// Checks reductions on one array element chosen at run time and on a subarray (OpenACC 2.7).
// prints: ok
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  enum { N = 4000, K = 8 };
  int tally[4] = {10, 20, 30, 40}, bad = 0;
  long *bin = malloc(K * sizeof *bin);
  for (int q = 1; q < 3; q++) {
#pragma acc parallel loop reduction(+:tally[q])
    for (int i = 0; i < N; i++)
      tally[q] += q;
  }
  bad += tally[0] != 10 || tally[1] != 20 + N || tally[2] != 30 + 2 * N || tally[3] != 40;
  for (int k = 0; k < K; k++)
    bin[k] = k;
#pragma acc parallel loop reduction(+:bin[0:K])
  for (int i = 0; i < N; i++)
    bin[i % K] += 3;
  for (int k = 0; k < K; k++)
    bad += bin[k] != k + 3 * N / K;
  free(bin);
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
