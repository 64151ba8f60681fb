// OpenMP's pragmas keep their meaning in and around regions.
// flags: -fopenmp
// devices: multicore
#include "check.h"

enum { N = 200000 };
static int own = 1, scratch, a[N];
#pragma omp threadprivate(own)

static void count(int *counter) {
#pragma omp atomic
  ++*counter;
}

static void count_alone(int *counter) {
#pragma omp critical
  ++*counter;
}

static int get_own(void) { return own; }

static int sum_below(int n) {
  int sum = 0;
#pragma omp parallel for private(scratch) reduction(+ : sum)
  for (int k = 0; k < n; k++) {
    scratch = k;
    sum += scratch;
  }
  return sum;
}

int main(void) {
  int counts[2] = {0}, sum = 0, threads = 0, team = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    count(&counts[0]);
    count_alone(&counts[1]);
    a[i] = sum_below(i % 5);
  }
  CHECK_EACH(i, 2, counts[i], N);
  CHECK_EACH(i, N, a[i], i % 5 * (i % 5 - 1) / 2);
  CHECK_EQ(scratch, 0);

  own = 2;
#pragma acc kernels
  for (int i = 0; i < N; i++)
    sum += get_own();
  CHECK_EQ(sum, 2 * N);

#pragma acc kernels
  threads = 3;
#pragma omp parallel num_threads(threads)
  count(&team);
  CHECK_EQ(team, 3);
  return check_status();
}
