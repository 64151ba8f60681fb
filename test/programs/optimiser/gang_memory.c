// A gang may have memory to itself that no variable names. Its iterations then run in order.
// flags: -Wno-acc-loop-dependence
// also: -O3 -march=native
#include <stdlib.h>

#include "check.h"

#ifdef FOR_GPU // The interpreter is slow.
enum { N = 2000 };
#else
enum { N = 20000 };
#endif
enum { WIDTH = 16, MOST_GANGS = 1 << 18 };
static double out[N];
static volatile int width = WIDTH;

static double folded_square(int i) {
  double sum = 0;
  for (int k = 0; k < WIDTH; k++)
    sum += (double)(i + k) * (i + WIDTH - 1 - k);
  return sum;
}

static void allocated_scratch(int m) {
#pragma acc parallel copyout(out)
  {
    double *scratch = malloc(m * sizeof *scratch);
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < m; k++)
        scratch[k] = i + k;
      double sum = 0;
      for (int k = 0; k < m; k++)
        sum += scratch[k] * scratch[m - 1 - k];
      out[i] = sum;
    }
    free(scratch);
  }
  CHECK_EACH(i, N, out[i], folded_square(i));
}

static void claimed_scratch(int m) {
  static double pool[MOST_GANGS * WIDTH];
  int next = 0;
#pragma acc parallel copyout(out) create(pool) copy(next)
  {
    int slot;
#pragma acc atomic capture
    slot = next++;
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < m; k++)
        pool[slot * m + k] = i + k;
      double sum = 0;
      for (int k = 0; k < m; k++)
        sum += pool[slot * m + k] * pool[slot * m + m - 1 - k];
      out[i] = sum;
    }
  }
  CHECK_EACH(i, N, out[i], folded_square(i));
}

static void allocated_table(int m) {
#pragma acc parallel num_gangs(4) copyout(out)
  {
    double *table = malloc(m * sizeof *table);
#pragma acc loop vector
    for (int k = 0; k < m; k++)
      table[k] = k + 1;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      out[i] = table[i % m];
    free(table);
  }
  CHECK_EACH(i, N, out[i], i % WIDTH + 1);
}

#pragma acc routine gang
static void tabulate(int m, double *table, double *result) {
#pragma acc loop vector
  for (int k = 0; k < m; k++)
    table[k] = 2 * k + 1;
#pragma acc loop gang
  for (int i = 0; i < N; i++)
    result[i] = table[i % m];
}

static void routine_fills_table(int m) {
#pragma acc parallel copyout(out)
  {
    double table[WIDTH] = {0};
    tabulate(m, table, out);
  }
  CHECK_EACH(i, N, out[i], 2 * (i % WIDTH) + 1);
}

#pragma acc routine gang
static void count(const float *x, int *bins) {
#pragma acc loop gang
  for (int i = 0; i < N; i++)
    bins[(int)(8 * x[i] / (1 + x[i] * x[i]))]++;
}

static void routine_counts_for_its_gang(void) {
  static float x[N];
  int total[8] = {0}, expected[8] = {0};
  for (int i = 0; i < N; i++) {
    x[i] = i % 17;
    expected[(int)(8 * x[i] / (1 + x[i] * x[i]))]++;
  }
#pragma acc parallel copyin(x) copy(total)
  {
    int bins[8] = {0};
    count(x, bins);
    for (int k = 0; k < 8; k++) {
#pragma acc atomic
      total[k] += bins[k];
    }
  }
  CHECK_EACH(k, 8, total[k], expected[k]);
}

int main(void) {
  allocated_scratch(width);
  claimed_scratch(width);
  allocated_table(width);
  routine_fills_table(width);
  routine_counts_for_its_gang();
  return check_status();
}
