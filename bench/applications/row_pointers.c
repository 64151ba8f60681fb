/* Steps of a chip's temperature on arrays of row pointers, left to a kernels construct. */
#include "../kernel.h"

static int rows, columns, steps;
static float **temperature, **scratch, **power;

static float **random_matrix(float low, float high) {
  float **matrix = allocate(rows, sizeof *matrix);
  for (int i = 0; i < rows; i++)
    matrix[i] = random_floats(columns, low, high);
  return matrix;
}

void set_up(void) {
  rows = opaque(250), columns = opaque(300), steps = opaque(40);
  temperature = random_matrix(300, 340), scratch = random_matrix(300, 340);
  power = random_matrix(0, 1);
}

static void step(int n, int m, float ambient, float **heat, float **t, float **next) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc kernels copyin(heat[0 : n][0 : m], t[0 : n][0 : m]) copy(next[0 : n][0 : m])
#endif
  for (int i = 1; i < n - 1; i++)
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int j = 1; j < m - 1; j++) {
      float around = t[i - 1][j] + t[i + 1][j] + t[i][j - 1] + t[i][j + 1];
      float cooling = 0.02f * (t[i][j] - ambient);
      next[i][j] = t[i][j] + 0.2f * (around - 4 * t[i][j]) + heat[i][j] - cooling;
    }
}

void run(void) {
  for (int s = 0; s < steps; s += 2) {
    step(rows, columns, 300, power, temperature, scratch);
    step(rows, columns, 300, power, scratch, temperature);
  }
}

double checksum(void) {
  double sum = 0;
  for (int i = 0; i < rows; i++)
    sum += digest_floats(temperature[i], columns);
  return sum;
}
