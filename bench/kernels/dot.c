/* A dot product. */
#include "../kernel.h"

static int n;
static double *x, *y, product;

void set_up(void) {
  n = opaque(1000000);
  x = random_doubles(n, 0, 1), y = random_doubles(n, 0, 1);
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0;
#ifdef _OPENMP
#pragma omp parallel for simd reduction(+ : sum)
#else
#pragma acc parallel loop reduction(+ : sum) copyin(x[0 : n], y[0 : n])
#endif
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

void run(void) { product = dot(n, x, y); }

double checksum(void) { return product; }
