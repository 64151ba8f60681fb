/* A dense matrix times a vector, through variable-length arrays. */
#include "../kernel.h"

static int order;
static float *matrix, *input, *output;

void set_up(void) {
  order = opaque(1500);
  matrix = random_floats((size_t)order * order, 0, 1), input = random_floats(order, 0, 1);
  output = allocate(order, sizeof *output);
}

static void multiply(int n, float a[n][n], const float x[n], float y[n]) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop gang copyin(a[0 : n][0 : n], x[0 : n]) copyout(y[0 : n])
#endif
  for (int i = 0; i < n; i++) {
    float sum = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum)
#else
#pragma acc loop vector reduction(+ : sum)
#endif
    for (int j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
  }
}

void run(void) { multiply(order, (void *)matrix, input, output); }

double checksum(void) { return digest_floats(output, order); }
