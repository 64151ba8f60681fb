/* A matrix transpose. */
#include "../kernel.h"

static int order;
static double *matrix, *transposed;

void set_up(void) {
  order = opaque(2000);
  matrix = random_doubles((size_t)order * order, 0, 1);
  transposed = allocate((size_t)order * order, sizeof *transposed);
}

static void transpose(int n, const double *a, double *restrict b) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop collapse(2) copyin(a[0 : n * n]) copyout(b[0 : n * n])
#endif
  for (int i = 0; i < n; i++)
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[j * n + i];
}

void run(void) { transpose(order, matrix, transposed); }

double checksum(void) { return digest_doubles(transposed, (size_t)order * order); }
