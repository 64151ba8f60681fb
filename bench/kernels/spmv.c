/* A sparse matrix in CSR form times a vector. */
#include "../kernel.h"

enum { LONGEST_ROW = 48, BAND = 4000 };

static int rows, *starts, *columns;
static double *entries, *input, *output;

void set_up(void) {
  rows = opaque(100000);
  starts = allocate(rows + 1, sizeof *starts);
  columns = allocate((size_t)rows * LONGEST_ROW, sizeof *columns);
  for (int row = 0; row < rows; row++) {
    starts[row + 1] = starts[row] + 4 + (int)(next_random() * (LONGEST_ROW - 4));
    for (int k = starts[row]; k < starts[row + 1]; k++)
      columns[k] = (row + (int)(next_random() * BAND)) % rows;
  }
  entries = random_doubles(starts[rows], 0, 1);
  input = random_doubles(rows, 0, 1), output = allocate(rows, sizeof *output);
}

static void multiply(int n, const int *start, const int *column, const double *a, const double *x,
                     double *restrict y) {
#ifdef _OPENMP
#pragma omp parallel for
#else
#pragma acc parallel loop copyin(start[0 : n + 1], column[0 : start[n]], a[0 : start[n]],          \
                                 x[0 : n]) copyout(y[0 : n])
#endif
  for (int i = 0; i < n; i++) {
    double sum = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum)
#else
#pragma acc loop reduction(+ : sum)
#endif
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += a[k] * x[column[k]];
    y[i] = sum;
  }
}

void run(void) { multiply(rows, starts, columns, entries, input, output); }

double checksum(void) { return digest_doubles(output, rows); }
