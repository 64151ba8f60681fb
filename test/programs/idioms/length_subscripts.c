// A file in PGI's old notation, where a subscript in a clause is a length.
// flags: -Wno-acc-length-subscript
#include "check.h"

enum { N = 50 };

static void scale(int n, double *a, double *sums) {
  double weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
#pragma acc data copyin(a[n])
  {
#pragma acc parallel loop present(a[n]) copyin(weights[2][3]) reduction(+ : sums[1])
    for (int i = 0; i < n; i++) {
      a[i] *= weights[1][2];
      sums[1] += a[i];
    }
#pragma acc update self(a[n])
  }
}

int main(void) {
  double a[N], sums[2] = {0};
  FILL(i, N, a, i);
  scale(N, a, sums);
  CHECK_EACH(i, N, a[i], 6 * i);
  CHECK_EQ(sums[1], 3 * N * (N - 1));
  return check_status();
}
