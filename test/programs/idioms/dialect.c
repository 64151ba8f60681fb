// What nvc accepts beyond the standard.
// flags: -Wno-acc-empty-data -Wno-acc-data-update -Wno-acc-host-directive
#include "check.h"
#include <openacc.h>

enum { N = 512, GANGS = 4, LANES = 32 };
static double gain;
#pragma acc declare create(gain)

#pragma acc routine seq
static void set_gain(double value) {
  gain = value;
#pragma acc data update device(gain)
}

static void loose_directives(void) {
  double seen = 0;
#pragma acc data
  {
    set_gain(4);
#pragma acc serial copyout(seen)
    seen = gain;
#pragma acc data copyout(seen)
  }
  CHECK_EQ(seen, 4);
}

static int row_total(const int *row) {
  int total = 0;
#pragma acc parallel loop gang vector copyin(row[0:N]) reduction(+ : total)
  for (int j = 0; j < N; j++)
    total += row[j];
  return total;
}

static void nested_constructs(void) {
  static int a[GANGS][N];
  int totals[GANGS], kept[GANGS];
#pragma acc parallel loop gang copy(a) copyout(totals, kept)
  for (int i = 0; i < GANGS; i++) {
    int mark = 1, scratch[2];
#pragma acc parallel private(scratch)
    {
      mark = 2;
#pragma acc loop gang
      for (int j = 0; j < N; j++) {
        scratch[j % 2] = i;
        a[i][j] = scratch[j % 2] * mark;
      }
    }
    totals[i] = row_total(a[i]);
    kept[i] = mark;
  }
  CHECK_EACH(i, GANGS, totals[i], 2 * i * N);
  CHECK_EACH(i, GANGS, kept[i], 1);
  CHECK_EQ(row_total(a[1]), 2 * N);
}

#pragma acc routine seq
static int own_slot(void) {
  return __pgi_gangidx() * LANES + __pgi_vectoridx() + __pgi_workeridx();
}

static void places(void) {
  int counts[GANGS * LANES] = {0}, numbers[GANGS] = {0}, total = 0;
#pragma acc parallel loop gang vector num_gangs(GANGS) vector_length(LANES) copy(counts)
  for (int i = 0; i < N; i++)
    counts[own_slot()] += 1;
  for (int i = 0; i < GANGS * LANES; i++)
    total += counts[i];
  CHECK_EQ(total, N);
#pragma acc parallel num_gangs(GANGS) copy(numbers)
  numbers[__pgi_gangidx()] = __pgi_blockidx(1) + 10 * __pgi_threadidx(1);
  CHECK_EACH(i, GANGS, numbers[i], i);
}

int main(void) {
  loose_directives();
  nested_constructs();
  places();
  return check_status();
}
