// Loops whose results would change if their iterations were run as SIMD lanes without care.
// devices: multicore
// also: -O3 -march=native -ffast-math
#include "check.h"
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

// Sizes that the compiler cannot see, and that no vector or tile divides.
static volatile int rows = 131, columns = 523;

static void serial_loops_keep_their_order(int n) {
  int *a = calloc(n, sizeof *a);
#pragma acc serial loop copy(a[0:n])
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] + 2;
  CHECK_EACH(i, n, a[i], 2 * i);
  free(a);
}

static void index_of_a_minimum(int n) {
  int found[8];
#pragma acc parallel loop seq num_gangs(1) copyout(found)
  for (int i = 0; i < 8; i++) {
    int least = INT_MAX, where = -1;
#pragma acc loop vector reduction(min:least)
    for (int j = 0; j < n; j++)
      if (abs(j - 37 * i) < least)
        least = abs(j - 37 * i), where = j;
    found[i] = where + least;
  }
  CHECK_EACH(i, 8, found[i], 37 * i);
}

static void last_value(int n) {
  int last[4];
#pragma acc parallel loop seq num_gangs(1) copyout(last)
  for (int i = 0; i < 4; i++) {
    int seen = -1;
#pragma acc loop vector
    for (int j = 0; j < n; j++)
      if (j % 50 == i)
        seen = j;
    last[i] = seen;
  }
  CHECK_EACH(i, 4, last[i], (n - 1 - i) / 50 * 50 + i);
}

static void quotients(int divisor) {
  enum { N = 1001 };
  static int x[N], y[N], by_one[N], by_each[N];
  static unsigned remainders[N];
  FILL(i, N, x,
       (int)(i % 2 ? 1 : -1) * (INT_MAX / divisor / (int)(1 + i / 6) * divisor - (int)(i % 3)));
  FILL(i, N, y, i % 5 ? divisor : -divisor);
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    by_one[i] = x[i] / divisor;
    by_each[i] = x[i] / y[i];
    remainders[i] = (unsigned)x[i] % (unsigned)divisor;
  }
  CHECK_EACH(i, N, by_one[i], x[i] / divisor);
  CHECK_EACH(i, N, by_each[i], x[i] / y[i]);
  CHECK_EACH(i, N, remainders[i], (unsigned)x[i] % (unsigned)divisor);
}

// Some vectors hold only small numbers, and others a large or a negative one.
static void long_quotients(long divisor) {
  enum { N = 1001 };
  static long x[N], y[N], by_one[N], by_each[N];
  static size_t remainders[N];
  FILL(i, N, x, i % 97 == 0 ? LONG_MAX - (long)i : i % 89 == 0 ? -7 : INT_MAX + 200L - (long)i);
  FILL(i, N, y, i % 5 == 0 ? 0 : i % 211 == 1 ? -divisor : divisor + (long)i % 3);
#pragma acc parallel loop
  for (long i = 0; i < N; i++) {
    by_one[i] = x[i] / divisor + i % divisor;
    remainders[i] = (size_t)x[i] % (size_t)divisor;
    by_each[i] = y[i] ? x[i] / y[i] : 0;
  }
  CHECK_EACH(i, N, by_one[i], x[i] / divisor + (long)i % divisor);
  CHECK_EACH(i, N, remainders[i], (size_t)x[i] % (size_t)divisor);
  CHECK_EACH(i, N, by_each[i], y[i] ? x[i] / y[i] : 0);
}

// The plain formula makes a NaN of some products with an infinity, which C does not allow.
static void complex_products(int steps) {
#ifndef __FAST_MATH__
  enum { N = 203 };
  static double complex x[N], powers[N];
  static float complex quotients[N];
  FILL(i, N, x,
       i % 7 ? __builtin_complex(i % 5 - 2.0, 1.0) : __builtin_complex(HUGE_VAL, -HUGE_VAL));
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    double complex z = x[i];
    for (int k = 0; k < 4 * steps; k++)
      z *= I * (double complex)1;
    powers[i] = z;
    if (i % 7 == 3)
      quotients[i] = (float complex)z / (float complex)(2 * I);
  }
  CHECK_EACH(i, N, powers[i] == x[i], 1);
  CHECK_EACH(i, N, quotients[i] == (i % 7 == 3 ? x[i] / (2 * I) : 0), 1);
#endif
  (void)steps;
}

static void indexes_that_wrap(unsigned start) {
  int table[256], bytes[600], words[600];
  FILL(i, 256, table, (int)i);
#pragma acc parallel loop
  for (unsigned i = 0; i < 600; i++) {
    bytes[i] = table[(unsigned char)(i + 200)];
    words[i] = table[(i + start) % 251];
  }
  CHECK_EACH(i, 600, bytes[i], (i + 200) % 256);
  CHECK_EACH(i, 600, words[i], ((unsigned)i + start) % 251);
}

static void narrow_reductions(int n) {
  unsigned char sum = 3;
  short most = SHRT_MIN;
  _Bool any = 0;
  int all = 1;
#pragma acc parallel loop reduction(+:sum) reduction(max:most) reduction(||:any) reduction(&&:all)
  for (int i = 0; i < n; i++) {
    sum += i;
    most = -i - 5 > most ? -i - 5 : most;
    any = any || i == n - 1;
    all = all && i < n;
  }
  CHECK_EQ(sum, (3 + n * (n - 1) / 2) % 256);
  CHECK_EQ(most, -5);
  CHECK(any && all);
}

// The sum is kept in a register, but the loop also reads it by another name.
static void sum_with_an_alias(int n, int steps, int *sum, const int *same) {
#pragma acc parallel loop copy(sum[0:n]) present(same[0:n])
  for (int i = 0; i < n; i++)
    for (int k = 0; k < steps; k++)
      sum[i] += same[i];
}

static void aliases(int n) {
  int *a = malloc(n * sizeof *a);
  FILL(i, n, a, (int)i);
  sum_with_an_alias(n, rows % 8, a, a);
  CHECK_EACH(i, n, a[i], 8 * i);
  free(a);
}

static void nests(int m, int n) {
  int *a = malloc(m * n * sizeof *a), *b = malloc(m * n * sizeof *b);
#pragma acc parallel loop gang copyout(a[0:m * n])
  for (int i = 0; i < m; i++) {
    int row = i * n, t;
#pragma acc loop vector private(t)
    for (int j = 0; j < n; j++)
      t = row + j, a[t] = t;
  }
#pragma acc parallel loop gang copyin(a[0:m * n]) copyout(b[0:m * n])
  for (int i = 0; i < m; i++)
#pragma acc loop vector
    for (int j = 0; j < n; j++)
      b[j * m + i] = a[i * n + j];
  CHECK_EACH(k, m * n, b[k], k % m * n + k / m);
  // The inner loop overwrites what the outer one read, so the two cannot be collapsed.
#pragma acc parallel loop gang copy(a[0:m * n])
  for (int i = 0; i < m; i++) {
    int first = a[i * n];
#pragma acc loop vector
    for (int j = 0; j < n; j++)
      a[i * n + j] -= first;
  }
  CHECK_EACH(k, m * n, a[k], k % n);
  free(a), free(b);
}

// Rows that are too short for a vector run as scalar code, beside longer ones.
static void ragged_rows(int n) {
  enum { ROWS = 70 };
  int *column = malloc(n * sizeof *column);
  long *x = malloc(n * sizeof *x), sums[ROWS];
  FILL(i, n, column, n - 1 - (int)i);
  FILL(i, n, x, n - 1 - (long)i);
#pragma acc parallel loop gang copyin(column[0:n], x[0:n])
  for (int i = 0; i < ROWS; i++) {
    long sum = 1;
#pragma acc loop vector reduction(+:sum)
    for (int k = i; k < 2 * i; k++)
      sum += x[column[k]] * x[n - 1 - k];
    sums[i] = sum;
  }
  CHECK_EACH(i, ROWS, sums[i], 1 + i * (2 * i - 1) * (7 * i - 1) / 6);
  free(column), free(x);
}

static void gang_scratch(int m, int n) {
  int scratch[3], *sums = malloc(m * sizeof *sums);
#pragma acc parallel private(scratch) copyout(sums[0:m])
#pragma acc loop gang
  for (int i = 0; i < m; i++) {
    for (int k = 0; k < n; k++)
      scratch[k % 3] = i + k % 3;
    sums[i] = scratch[0] + scratch[1] + scratch[2];
  }
  CHECK_EACH(i, m, sums[i], 3 * i + 3);
  free(sums);
}

static int bin_of(int i) { return (int)sqrt(i * 7.0) % 5 * (i % 3) / 2; }

// Neighbouring lanes update the same elements.
static void histograms(int n) {
  int counts[5] = {0}, atomic_counts[5] = {0}, capped[5] = {0}, expected[5] = {0};
  double *weights = calloc(7, sizeof *weights);
#pragma acc parallel loop reduction(+:counts, weights[2:5])
  for (int i = 0; i < n; i++) {
    counts[bin_of(i)]++;
    if (i % 7 < 9 - i % 2 * 9)
      weights[2 + bin_of(i)] += 0.5 * i;
    else
      weights[2 + bin_of(i)] -= -0.5 * i;
  }
#pragma acc parallel loop copy(atomic_counts)
  for (int i = 0; i < n; i++) {
    int bin = bin_of(i) + bin_of(i * 2) * bin_of(0);
#pragma acc atomic
    atomic_counts[bin] += 2;
  }
#pragma acc parallel loop reduction(max:capped)
  for (int i = 0; i < n; i++)
    if (n - i > capped[bin_of(i)])
      capped[bin_of(i)] = n - i;
  double sums[5] = {0};
  int first[5] = {0};
  for (int i = n - 1; i >= 0; i--)
    expected[bin_of(i)]++, sums[bin_of(i)] += 0.5 * i, first[bin_of(i)] = n - i;
  CHECK_EACH(k, 5, counts[k], expected[k]);
  CHECK_EACH(k, 5, atomic_counts[k], 2 * expected[k]);
  CHECK_EACH(k, 5, weights[2 + k], sums[k]);
  CHECK_EACH(k, 5, capped[k], first[k]);
  free(weights);
}

// An array this large is written past the caches of most machines.
static void fill_much_memory(long n) {
  float *block = calloc(n + 4, sizeof *block), *a = block + 3;
#pragma acc parallel loop copy(a[0:n])
  for (long i = 0; i < n; i++)
    a[i] = (int)i & 1023;
  CHECK_EACH(i, n + 4, block[i], i < 3 || i == n + 3 ? 0 : (i - 3) & 1023);
  free(block);
}

static unsigned churn(unsigned x, int steps) {
  for (int k = 0; k < steps; k++)
    x = x * x / (x % 7 + 1) + 12345;
  return x;
}

static void few_long_iterations(int n) {
  unsigned results[100] = {0};
  int steps = 10 * columns;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    results[i] += churn(i, steps);
  CHECK_EACH(i, 100, results[i], i < n ? churn(i, steps) : 0);
}

int main(void) {
  serial_loops_keep_their_order(columns);
  index_of_a_minimum(columns);
  last_value(columns);
  const int divisors[] = {1, 3, 49, 98, 65537, INT_MAX};
  for (int i = 0; i < 6; i++)
    quotients(divisors[i]), long_quotients(divisors[i]);
  long_quotients(3L << 32);
  complex_products(rows);
  indexes_that_wrap(UINT_MAX - rows);
  narrow_reductions(columns);
  aliases(columns);
  nests(rows, columns);
  nests(columns, rows);
  ragged_rows(columns);
  gang_scratch(columns, rows);
  histograms(rows * columns);
  fill_much_memory(columns * 50001L);
  for (int n = 0; n < 100; n += 1 + n / 2)
    few_long_iterations(n);
  return check_status();
}
