/* The textbook matrix product. */
#include "../kernel.h"

static int order;
static double *left, *right, *product;

void set_up(void) {
  order = opaque(500);
  size_t count = (size_t)order * order;
  left = random_doubles(count, 0, 1), right = random_doubles(count, 0, 1);
  product = allocate(count, sizeof *product);
}

static void multiply(int n, const double *a, const double *b, double *restrict c) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop collapse(2) copyin(a[0 : n * n], b[0 : n * n]) copyout(c[0 : n * n])
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum)
#else
#pragma acc loop reduction(+ : sum)
#endif
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void run(void) { multiply(order, left, right, product); }

double checksum(void) { return digest_doubles(product, (size_t)order * order); }
