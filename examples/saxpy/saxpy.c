/* y = a * x + y, and then the sum of y. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 1 << 20 };

static void saxpy(int n, float a, const float *x, float *y) {
#pragma acc parallel loop copyin(x[0 : n]) copy(y[0 : n])
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + y[i];
}

static double sum(int n, const float *y) {
  double total = 0;
#pragma acc parallel loop copyin(y[0 : n]) reduction(+ : total)
  for (int i = 0; i < n; i++)
    total += y[i];
  return total;
}

int main(void) {
  static float x[LENGTH];
  static float y[LENGTH];
  for (int i = 0; i < LENGTH; i++) {
    x[i] = (float)(i % 8);
    y[i] = 1;
  }
  saxpy(LENGTH, 2, x, y);
  printf("sum of %d elements: %.0f\n", LENGTH, sum(LENGTH, y));
  return EXIT_SUCCESS;
}
