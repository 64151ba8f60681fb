// Loops in which a short cut of the vectoriser or of atomics would be wrong.
// devices: multicore
// flags: -ffp-contract=off
// also: -O3 -march=native
#include "check.h"
#include <pthread.h>
#include <stdlib.h>

enum { N = 1000, WIDTH = 12 };

static volatile int width = WIDTH;
static double got[N * WIDTH], want[N * WIDTH];

static void fill(void) {
  for (int i = 0; i < N * WIDTH; i++)
    got[i] = want[i] = i % 7;
}

static void sweeps_in_place(int d, double *a) {
  fill();
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    for (int sweep = 0; sweep < d; sweep++)
      for (int f = 1; f < d - 1; f++)
        a[i * d + f] = 0.5 * (a[i * d + f - 1] + a[i * d + f + 1]);
  for (int i = 0; i < N; i++)
    for (int sweep = 0; sweep < d; sweep++)
      for (int f = 1; f < d - 1; f++)
        want[i * d + f] = 0.5 * (want[i * d + f - 1] + want[i * d + f + 1]);
  CHECK_EACH(i, N * WIDTH, a[i], want[i]);
}

// The start of each iteration reads what its inner loop then overwrites.
static void scales_by_first(int d, double *c, const double *a) {
  fill();
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    double first = c[i * d];
#pragma acc loop
    for (int j = 0; j <= i % d; j++) {
      double sum = 0;
#pragma acc loop reduction(+ : sum)
      for (int k = 0; k < 4 * d; k++)
        sum += a[i + k] * a[j * d + k];
      c[i * d + j] = first * sum;
    }
  }
  for (int i = 0; i < N; i++) {
    double sum = 0;
    for (int k = 0; k < 4 * d; k++)
      sum += a[i + k] * a[i % d * d + k];
    if (!CHECK_EQ(c[i * d + i % d], want[i * d] * sum))
      break;
  }
}

struct cell {
  int hits, weight;
};

static void reads_second_member(int n, struct cell *cells, struct cell *same, int *out) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    cells[i].hits += 1;
#pragma acc atomic update
    cells[i].weight += 5;
    out[i] = same[i].weight;
  }
  CHECK_EACH(i, n, out[i], 5);
}

// Only one gang sees these bins, but the iterations of its vector loop meet in them.
static void counts_in_own_bins(int d, int *out) {
  int shared[2];
#pragma acc parallel loop gang private(shared)
  for (int row = 0; row < N; row++) {
    int bins[3] = {0}, last = 0;
    shared[0] = shared[1] = 0;
#pragma acc loop vector reduction(max : last)
    for (int i = 0; i < 6 * d; i++) {
      int before;
#pragma acc atomic update
      bins[(i + row) % 3]++;
#pragma acc atomic capture
      before = shared[i & 1]++;
      last = before > last ? before : last;
    }
    out[row] = bins[0] + bins[1] * bins[2] + shared[1] + last;
  }
  CHECK_EACH(i, N, out[i], 24 + 24 * 24 + 36 + 35);
}

// A product with fewer columns than lanes.
static void narrow_product(int d, int columns, double *c, const double *a) {
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < columns; j++) {
      double sum = 0;
      for (int k = 0; k < d; k++)
        sum += a[i * d + k] * a[k * columns + j];
      c[i * columns + j] = sum;
    }
  for (int i = 0; i < 100 * columns; i++) {
    want[i] = 0;
    for (int k = 0; k < d; k++)
      want[i] += a[i / columns * d + k] * a[k * columns + i % columns];
  }
  CHECK_EACH(i, 100 * columns, c[i], want[i]);
}

extern struct cell absent __attribute__((weak));

static void skips_absent_variable(double *a) {
  fill();
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    double x = a[i];
    if (x < 0)
      x *= absent.weight;
    a[i] = x * x;
  }
  CHECK_EACH(i, N, a[i], want[i] * want[i]);
}

// These would fill two registers of AVX-512, which is more lanes than a mask has.
static void mixes_bytes(void) {
  static unsigned char bytes[128];
#pragma acc parallel loop
  for (int i = 0; i < 128; i++) {
    unsigned char t = (unsigned char)i;
    for (int round = 0; round < 20; round++)
      t = (unsigned char)((t * 5 + round) ^ (t >> 3));
    bytes[i] = t;
  }
  CHECK_EQ(bytes[127], 147);
}

static void *walks_four_rows(void *unused) {
  int d = width;
#pragma acc parallel loop
  for (int i = 0; i < N / 4; i++) {
    const double *row = want + 4 * i * d;
    double sum = 0;
    for (int j = 0; j < d; j++)
      for (int f = 0; f < d; f++)
        sum += j * (row[f] + row[d + f] + row[2 * d + f] + row[3 * d + f]);
    got[i] = sum;
  }
  return unused;
}

static void runs_on_small_stack(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  fill();
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_attr_setguardsize(&attributes, 1 << 20);
  CHECK_EQ(pthread_create(&thread, &attributes, walks_four_rows, NULL), 0);
  pthread_join(thread, NULL);
  CHECK_EQ(got[0], 66 * 141);
}

int main(void) {
  enum { CELLS = 100000 };
  static struct cell cells[CELLS];
  static int weights[CELLS];
  static double factors[2 * N];
  for (int i = 0; i < 2 * N; i++)
    factors[i] = i % 5;
  sweeps_in_place(width, got);
  scales_by_first(width, got, factors);
  reads_second_member(CELLS, cells, cells, weights);
  counts_in_own_bins(width, weights);
  for (int columns = 1; columns < 20; columns++)
    narrow_product(width, columns, got, factors);
  skips_absent_variable(got);
  mixes_bytes();
  runs_on_small_stack();
  return check_status();
}
