/* The residual of a network's equations, whose sparse rows have 1 to 8 entries. */
#include "../kernel.h"

enum { LONGEST_ROW = 8, BAND = 2000 };

struct csr {
  int rows, *start, *column;
  double *value;
};

static struct csr matrix;
static double *voltages, *sources, *residuals;

void set_up(void) {
  int n = matrix.rows = opaque(150000);
  matrix.start = allocate(n + 1, sizeof *matrix.start);
  matrix.column = allocate((size_t)n * LONGEST_ROW, sizeof *matrix.column);
  for (int i = 0; i < n; i++) {
    matrix.start[i + 1] = matrix.start[i] + 1 + (int)(next_random() * LONGEST_ROW);
    for (int k = matrix.start[i]; k < matrix.start[i + 1]; k++)
      matrix.column[k] = (i + (int)(next_random() * BAND)) % n;
  }
  matrix.value = random_doubles(matrix.start[n], -1, 1);
  voltages = random_doubles(n, 0, 1), sources = random_doubles(n, 0, 1);
  residuals = allocate(n, sizeof *residuals);
}

static void residual(const struct csr *a, const double *x, const double *b, double *r) {
  int n = a->rows;
  const int *start = a->start, *column = a->column;
  const double *value = a->value;
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop copyin(start[0 : n + 1], column[0 : start[n]], value[0 : start[n]],      \
                                 x[0 : n], b[0 : n]) copyout(r[0 : n])
#endif
  for (int i = 0; i < n; i++) {
    double sum = 0;
#ifndef _OPENMP
#pragma acc loop reduction(+ : sum)
#endif
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    r[i] = b[i] - sum;
  }
}

void run(void) { residual(&matrix, voltages, sources, residuals); }

double checksum(void) { return digest_doubles(residuals, matrix.rows); }
