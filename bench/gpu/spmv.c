/* A sparse matrix in CSR form times a vector. */
#include "device.h"

enum { ROW_LENGTHS = 48, BAND = 4000 };

static int rows, *starts, *columns;
static double *entries, *input, *output;

void set_up(void) {
  rows = size_of(1 << 20, 1 << 13);
  int *start = (int *)allocate(rows + 1, sizeof(int));
  for (int row = 0; row < rows; row++)
    start[row + 1] = start[row] + 8 + (int)(next_random() * ROW_LENGTHS);
  int *column = (int *)allocate(start[rows], sizeof(int));
  for (int row = 0; row < rows; row++)
    for (int k = start[row]; k < start[row + 1]; k++)
      column[k] = (row + (int)(next_random() * BAND)) % rows;
  starts = to_device(start, rows + 1), columns = to_device(column, start[rows]);
  entries = device_doubles(start[rows]), input = device_doubles(rows),
  output = device_doubles(rows);
}

#ifdef __CUDACC__
__global__ void multiply(int n, const int *restrict start, const int *restrict column,
                         const double *restrict a, const double *restrict x, double *restrict y) {
  int i = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (i >= n)
    return;
  double sum = 0;
  for (int k = start[i] + lane; k < start[i + 1]; k += 32)
    sum += a[k] * x[column[k]];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(~0U, sum, distance);
  if (lane == 0)
    y[i] = sum;
}

void run(void) {
  multiply<<<blocks_for(32L * rows, THREADS), THREADS>>>(rows, starts, columns, entries, input,
                                                         output);
  finish();
}
#else
static void multiply(int n, const int *restrict start, const int *restrict column,
                     const double *restrict a, const double *restrict x, double *restrict y) {
#pragma acc parallel loop present(start[0 : n + 1], column[0 : start[n]], a[0 : start[n]],         \
                                  x[0 : n], y[0 : n])
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += a[k] * x[column[k]];
    y[i] = sum;
  }
}

void run(void) { multiply(rows, starts, columns, entries, input, output); }
#endif

double checksum(void) { return digest_doubles(to_host(output, rows), rows); }
