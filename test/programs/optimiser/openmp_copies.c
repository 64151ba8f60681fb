// A team of one has the copies that OpenMP gives it, and a function with other clauses runs as host
// code.
// flags: -fopenmp
// devices: multicore
#include "check.h"

enum { N = 2000, SIDE = 32 };
static int squares[N][SIDE][SIDE], row, column;

static void add_one(int (*square)[SIDE]) {
#pragma omp parallel for collapse(2) schedule(static)
  for (row = 0; row < SIDE; row++)
    for (column = 0; column < SIDE; column++)
      square[row][column]++;
}

static int private_by_default(int t) {
#pragma omp parallel default(firstprivate) num_threads(1)
  t = 5;
  return t;
}

static int counter_after_simd(int *a) {
  int i = 7;
#pragma omp simd
  for (i = 0; i < 3; i++)
    a[i] = i;
  return i;
}

static int last_and_reduced(void) {
  int last = 0, sum = 10;
  double top = -5;
#pragma omp parallel for lastprivate(last) reduction(+ : sum) reduction(max : top) num_threads(1)
  for (int i = 0; i < 4; i++) {
    sum = last = i;
    if (i > top)
      top = i;
  }
  return 1000 * (int)top + 100 * last + sum;
}

static int evaluates_clause(int n) {
#pragma omp parallel if (n++ < 0)
  {
  }
  return n;
}

int replacement(void) { return 2; }
#pragma omp declare variant(replacement) match(implementation = {vendor(llvm)})
int base(void) { return 1; }
static int calls_base(void) { return base(); }

int main(void) {
  column = 77;
#pragma acc parallel loop
  for (int k = 0; k < N; k++)
    add_one(squares[k]);
  CHECK_EACH(k, N * SIDE, squares[k / SIDE][k % SIDE][k % 31], 1);
  CHECK_EQ(column, 77);

  int got[5], a[3];
#pragma acc serial
  {
    got[0] = private_by_default(1);
    got[1] = counter_after_simd(a);
    got[2] = last_and_reduced();
    got[3] = evaluates_clause(1);
    got[4] = calls_base();
  }
  int want[] = {1, 3, 3313, 2, 2};
  CHECK_EACH(i, 5, got[i], want[i]);

  int sum = 0, t;
#pragma acc parallel loop reduction(+ : sum)
#pragma omp parallel for reduction(+ : sum) private(t)
  for (int i = 0; i < N; i++) {
    t = i % 2;
    sum += t;
  }
  CHECK_EQ(sum, N / 2);
  return check_status();
}
