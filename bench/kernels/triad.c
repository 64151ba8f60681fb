/* STREAM's triad, bound by memory. */
#include "../kernel.h"

static int n;
static double *a, *b, *c;

void set_up(void) {
  n = opaque(8000000);
  a = random_doubles(n, 0, 1), b = random_doubles(n, 0, 1), c = random_doubles(n, 0, 1);
}

static void triad(int n, double *restrict a, const double *b, const double *c, double scalar) {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop copyin(b[0 : n], c[0 : n]) copyout(a[0 : n])
#endif
  for (int i = 0; i < n; i++)
    a[i] = b[i] + scalar * c[i];
}

void run(void) { triad(n, a, b, c, 3); }

double checksum(void) { return digest_doubles(a, n); }
