// Checks that an array private to a gang loop is shared by the vector loops inside one iteration.
// prints: ok
#include <stdio.h>
int main(void) {
  enum { R = 90, W = 200 };
  static int out[R][W];
  int tmp[W], bad = 0;
#pragma acc parallel loop gang private(tmp) copyout(out)
  for (int r = 0; r < R; r++) {
#pragma acc loop vector
    for (int j = 0; j < W; j++)
      tmp[j] = r * W + j;
#pragma acc loop vector
    for (int j = 0; j < W; j++)
      out[r][j] = tmp[W - 1 - j];
  }
  for (int r = 0; r < R; r++)
    for (int j = 0; j < W; j++)
      bad += out[r][j] != r * W + W - 1 - j;
  puts(bad ? "FAIL" : "ok");
  return bad != 0;
}
