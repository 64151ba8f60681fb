// On a CPU, each thread collects its atomic additions in a copy of its own. Nothing may show that.
// env: ACC_NUM_CORES=1
// env: ACC_NUM_CORES=5
// also: -O3 -march=native
// devices: multicore
#include "check.h"
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { N = 60000, BINS = 3000 };

static int bin_of(int i) { return (int)(i * 7919L % BINS); }

#define CHECK_KIND(T) \
  do { \
    T *sums = calloc(BINS + 1, sizeof *sums), *expected = calloc(BINS + 1, sizeof *sums); \
    ACC(parallel loop) \
    for (int i = 0; i < N; i++) { \
      ACC(atomic) \
      sums[bin_of(i)] += (T)(i % 5) * 2; \
      ACC(atomic) \
      sums[bin_of(i) + 1] -= (T)(i % 3); \
    } \
    for (int i = 0; i < N; i++) \
      expected[bin_of(i)] += (T)(i % 5) * 2, expected[bin_of(i) + 1] -= (T)(i % 3); \
    CHECK_EACH(i, BINS + 1, sums[i], expected[i]); \
    free(sums), free(expected); \
  } while (0)

static void each_kind(void) {
  CHECK_KIND(int);
  CHECK_KIND(unsigned long);
  CHECK_KIND(float);
  CHECK_KIND(double);
}

// An iteration finds its own additions, also by another name, and what it then stores stays.
__attribute__((noinline)) static void read_back(double *a, const double *same, double *also,
                                                double *seen) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 3; k++) {
      seen[i] += same[i];
#pragma acc atomic
      a[i] += i;
    }
    if (i % 2)
      also[i] = -1;
  }
}

static void own_additions(void) {
  double *a = calloc(N, sizeof *a), *seen = calloc(N, sizeof *seen);
  read_back(a, a, a, seen);
  CHECK_EACH(i, N, seen[i], 3.0 * i);
  CHECK_EACH(i, N, a[i], i % 2 ? -1 : 3.0 * i);
  free(a), free(seen);
}

static void bytes_of_a_sum(void) {
  unsigned *a = calloc(N, sizeof *a);
  unsigned char *bytes = (unsigned char *)a, *seen = calloc(N, 1);
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    a[i] += 0x01010101u * (unsigned)(i % 200);
    seen[i] = bytes[4 * i + 1];
  }
  CHECK_EACH(i, N, seen[i], i % 200);
  free(a), free(seen);
}

static void signs_of_zero(void) {
  static double a[BINS];
  FILL(i, BINS, a, -0.0);
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    int bin = bin_of(i);
    if (bin % 3 > 0) {
#pragma acc atomic
      a[bin] += bin % 3 == 1 ? 0.0 : -0.0;
    }
  }
  CHECK_EACH(i, BINS, !signbit(a[i]), i % 3 == 1);
}

// No copy can span these, and the rows are other allocations.
static void far_apart(void) {
  enum { ROWS = 4, WIDE = 1 << 23 };
  int *rows[ROWS];
  FILL(r, ROWS, rows, calloc(WIDE, sizeof(int)));
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    rows[i % ROWS][i % 3 * (WIDE / 3)]++;
  }
  for (int r = 0; r < ROWS; r++) {
    CHECK_EACH(k, 3, rows[r][k * (WIDE / 3)], N / ROWS / 3);
    free(rows[r]);
  }
}

static void private_counts(void) {
  static int most[N];
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    int counts[4] = {0};
#pragma acc loop vector
    for (int k = 0; k < 10; k++) {
#pragma acc atomic
      counts[(i + k) % 4]++;
    }
    most[i] = counts[i % 4];
  }
  CHECK_EACH(i, N, most[i], 3);
}

static long shared_counts[BINS];

static void *count_all(void *unused) {
  for (int round = 0; round < 5; round++) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
#pragma acc atomic
      shared_counts[bin_of(i)]++;
    }
  }
  return unused;
}

static void launches_at_once(void) {
  pthread_t other;
  pthread_create(&other, NULL, count_all, NULL);
  count_all(NULL);
  pthread_join(other, NULL);
  CHECK_EACH(i, BINS, shared_counts[i], 10 * N / BINS);
}

// One thread makes all of these additions to an element, so they round as they do in order.
static void sums_in_order(void) {
  enum { ROWS = 1000, TERMS = 10 };
  static double sums[ROWS];
  for (int i = 0; i < ROWS; i++)
    sums[i] = 0x1p53;
#pragma acc parallel loop copy(sums)
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < TERMS; j++) {
#pragma acc atomic
      sums[i] += 1;
    }
  CHECK_EACH(i, ROWS, sums[i], 0x1p53);
}

int main(void) {
  each_kind();
  own_additions();
  bytes_of_a_sum();
  signs_of_zero();
  far_apart();
  private_counts();
  sums_in_order();
  launches_at_once();
  return check_status();
}
