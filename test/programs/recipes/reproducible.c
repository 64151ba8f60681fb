// Floating-point reductions give the same bits on any number of threads.
// env: ACC_NUM_CORES=1
// env: ACC_NUM_CORES=2
// env: ACC_NUM_CORES=5
#include "check.h"
#include <math.h>

// The magnitudes vary widely, so that any change of order changes the rounding.
static float term(int i) { return (i % 3 ? 1.0f : -1000.0f) / (1 + i % 1009); }

static void print_sums(int n) {
  float sum = 0, bins[4] = {0};
  double product = 1, exact = 0;
#pragma acc parallel loop reduction(+:sum) reduction(*:product)
  for (int i = 0; i < n; i++) {
    sum += term(i);
    product *= 1 + term(i) * 1e-6;
  }
#pragma acc parallel loop collapse(2) reduction(+:bins)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 4; j++)
      bins[j] += term(i + j);
  for (int i = 0; i < n; i++)
    exact += term(i);
  CHECK(fabs(sum / exact - 1) < 1e-3 && fabs(bins[0] / exact - 1) < 1e-3);
  printf("%a %a %a %a\n", sum, product, bins[0], bins[3]);
}

int main(void) {
  for (int n = 10; n <= 1000000; n *= 10)
    print_sums(n + 3);
  return check_status();
}
