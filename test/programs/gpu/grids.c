// Flat loops visit each iteration once, whatever the number of threads, and their reductions add
// up.
// env: ACCGO_SIM_BLOCKS=1
// env: ACCGO_SIM_BLOCKS=3 ACCGO_SIM_SEED=7
// env: ACCGO_SIM_BLOCKS=1000
#include "check.h"
#include <stdlib.h>

static void collapsed(int planes, int rows, int columns) {
  int n = planes * rows * columns, *hits = calloc(n + 1, sizeof *hits);
#pragma acc data copy(hits[0:n + 1])
  {
#pragma acc parallel loop collapse(3)
    for (int k = 0; k < planes; k++)
      for (int j = rows - 1; j >= 0; j--)
        for (int i = 0; i < 2 * columns; i += 2)
          hits[(k * rows + j) * columns + i / 2] += 1;
#pragma acc parallel loop gang num_gangs(3) vector_length(64)
    for (int i = 0; i < columns; i++)
#pragma acc loop vector
      for (int j = 0; j < planes * rows; j++) {
        if (j < 0)
          continue;
        hits[j * columns + i] += 10;
      }
#pragma acc parallel loop tile(*, 3)
    for (int j = 0; j < planes * rows; j++)
      for (int i = 0; i < columns; i++)
        hits[j * columns + i] += 100;
  }
  CHECK_EACH(i, n + 1, hits[i], i < n ? 111 : 0);
  free(hits);
}

static void rows_of_varying_length(int n) {
  long *sums = malloc(n * sizeof *sums), total = 0;
  int *values = malloc(n * n * sizeof *values);
  FILL(i, n * n, values, i % n);
#pragma acc parallel loop reduction(+:total) copyin(values[0:n * n]) copyout(sums[0:n])
  for (int j = 0; j < n; j++) {
    long sum = 0;
#pragma acc loop reduction(+:sum)
    for (int i = 0; i <= j; i++)
      sum += values[j * n + i];
    sums[j] = sum;
    total += sum;
  }
  CHECK_EACH(j, n, sums[j], j * (j + 1) / 2);
  CHECK_EQ(total, (long)(n - 1) * n * (n + 1) / 6);
  free(sums), free(values);
}

static void histogram(int bins) {
  int *counts = calloc(bins + 2, sizeof *counts);
  double *weights = calloc(bins + 2, sizeof *weights);
  unsigned long masks[3][2] = {{0}};
#pragma acc parallel loop reduction(+:counts[2:bins]) reduction(|:masks)
  for (int i = 0; i < 5 * bins; i++) {
    counts[2 + i % bins]++;
    masks[i % 3][1] |= 1UL << i % 5;
  }
#pragma acc parallel loop num_gangs(70) reduction(+:weights[2:bins])
  for (int i = 0; i < 5 * bins; i++)
    weights[2 + i % bins] += 0.5;
  CHECK_EACH(i, bins + 2, counts[i], i < 2 ? 0 : 5);
  CHECK_EACH(i, bins + 2, 2 * weights[i], i < 2 ? 0 : 5);
  CHECK_EACH(i, 6, masks[i / 2][i % 2], i % 2 * 31);
  free(counts), free(weights);
}

// The loops have different levels, and the second reads what its own gang wrote in the first.
static void loops_share_out_alike(void) {
  enum { N = 1000 };
  int owner[N], same[N], tickets = 0;
#pragma acc parallel num_gangs(6) copy(tickets) create(owner)
  {
    int me;
#pragma acc atomic capture
    me = tickets++;
#pragma acc loop gang vector
    for (int i = 0; i < N; i++)
      owner[i] = me;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      same[i] = owner[i] == me;
  }
  CHECK_EACH(i, N, same[i], 1);
}

static void host_steers_a_kernels_construct(int n) {
  int a[100], last = 0;
#pragma acc kernels
  {
    int weights[3] = {1, 2, 3}, sum = 0, scale = 1;
    const char *digits = "012";
    for (int round = 0; round < 5; round++) {
      int offsets[n + round + 1];
      offsets[n] = digits[round] - '0';
#pragma acc loop independent reduction(+:sum)
      for (int i = 0; i < 100; i++)
        sum += a[i] = scale * weights[i % 3 == 0] + offsets[n];
      if (sum > 1000)
        break;
      scale = a[0] + 1;
    }
    last = sum;
  }
  CHECK_EQ(last, 134 + 502 + 1272);
  CHECK_EQ(a[1], 10);
}

int main(void) {
  collapsed(0, 4, 4);
  collapsed(3, 0, 5);
  collapsed(7, 1, 1);
  collapsed(5, 13, 37);
  collapsed(2, 3, 300);
  rows_of_varying_length(200);
  histogram(3);
  histogram(3000);
  loops_share_out_alike();
  host_steers_a_kernels_construct(2);
  return check_status();
}
