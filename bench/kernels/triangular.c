/* A triangular nest: the Gram matrix of a set of rows. */
#include "../kernel.h"

static int count, length;
static double *samples, *gram;

void set_up(void) {
  count = opaque(600), length = opaque(200);
  samples = random_doubles((size_t)count * length, 0, 1);
  gram = allocate((size_t)count * count, sizeof *gram);
}

static void correlate(int n, int m, const double *a, double *restrict c) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic, 4)
#else
#pragma acc parallel loop gang copyin(a[0 : n * m]) copy(c[0 : n * n])
#endif
  for (int i = 0; i < n; i++) {
#ifndef _OPENMP
#pragma acc loop worker
#endif
    for (int j = 0; j <= i; j++) {
      double sum = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum)
#else
#pragma acc loop vector reduction(+ : sum)
#endif
      for (int k = 0; k < m; k++)
        sum += a[i * m + k] * a[j * m + k];
      c[i * n + j] = sum;
    }
  }
}

void run(void) { correlate(count, length, samples, gram); }

double checksum(void) { return digest_doubles(gram, (size_t)count * count); }
