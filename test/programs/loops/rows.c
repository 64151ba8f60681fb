// Lanes that each walk, search or solve along a row of their own.
// devices: multicore
// flags: -ffp-contract=off
// also: -O3 -march=native
#include "check.h"
#include <stdlib.h>

static volatile int items = 203;

#define TWICE(name, parameters, ...) \
  static void name parameters { \
    ACC(parallel loop) \
    __VA_ARGS__ \
  } \
  static void serial_##name parameters { __VA_ARGS__ }

// The walks start further back each time, go either way, and may outgrow any table.
TWICE(
    walks, (int n, int length, const int *a, long *out), for (int i = 0; i < n; i++) {
      long sum = 0;
      for (int round = 2; round >= 0; round--) {
        for (int j = round; j < length; j++)
          sum += (long)a[i * length + j] * (j + round);
        for (int j = length - 1; j > round; j--)
          sum ^= a[i * length + j - 1];
      }
      out[i] = sum;
    })

TWICE(
    changing_walks, (int n, int length, const int *a, int *same), for (int i = 0; i < n; i++) {
      for (int round = 0; round < length % 4 + 2; round++)
        for (int j = 1; j < length; j++)
          same[i * length + j] = (a[i * length + j] + a[i * length + j - 1]) % 1000;
    })

TWICE(
    search_then_sum, (int n, int size, const int *table, const int *a, long *out),
    for (int i = 0; i < n; i++) {
      int low = 0, high = size - 1;
      _Bool odd = 0;
      while (high - low > 1) {
        int middle = (low + high) / 2;
        if (table[middle] > a[i])
          high = middle;
        else
          low = middle;
      }
      long sum = low;
      if (i % 7 != 3)
        for (int j = 0; j < a[i] % 40; j++) {
          sum += table[(low + j * j) % size];
          odd ^= sum & 1;
        }
      out[i] = 2 * sum + odd;
    })

TWICE(
    recurrence, (int n, int length, const int *a, double *out), for (int i = 0; i < n; i++) {
      out[i * length] = 1;
      for (int j = 1; j < length; j++)
        out[i * length + j] = a[i * length + j] / (2 + out[i * length + j - 1]);
    })

static void check_rows(int n, int length) {
  int *a = malloc(sizeof(int) * n * length), *b = malloc(sizeof(int) * n * length), table[500];
  long *got = calloc(n, sizeof *got), *want = calloc(n, sizeof *want);
  double *x = calloc(n * length, sizeof *x), *y = calloc(n * length, sizeof *y);
  FILL(i, n * length, a, b[i] = (int)(i * 7919L % 1013));
  FILL(i, 500, table, 2 * i + i % 2);
  walks(n, length, a, got), serial_walks(n, length, a, want);
  CHECK_EACH(i, n, got[i], want[i]);
  search_then_sum(n, 500, table, a, got), serial_search_then_sum(n, 500, table, a, want);
  CHECK_EACH(i, n, got[i], want[i]);
  recurrence(n, length, a, x), serial_recurrence(n, length, a, y);
  CHECK_EACH(i, n * length, x[i], y[i]);
  changing_walks(n, length, a, a), serial_changing_walks(n, length, b, b);
  CHECK_EACH(i, n * length, a[i], b[i]);
  free(a), free(b), free(got), free(want), free(x), free(y);
}

// A verdict on the rows holds only while they stay as they were.
static void rows_that_come_to_overlap(int n) {
  float *to[8], *from[8], *memory = calloc(17 * n, sizeof *memory);
  for (int round = 0; round < 6; round++) {
    int overlaps = round % 3 == 2;
    FILL(r, 8, from, memory + r * n);
    FILL(r, 8, to, overlaps && r == 5 ? from[5] + 1 : memory + (9 + r) * n);
    FILL(i, 8 * n, memory, 0);
#pragma acc kernels
    for (int r = 0; r < 8; r++)
      for (int j = 0; j < n - 1; j++)
        to[r][j] = from[r][j] + 1;
    CHECK_EACH(j, n - 1, to[5][j], overlaps ? j + 1 : 1);
  }
  free(memory);
}

int main(void) {
  check_rows(items, 1);
  check_rows(items, 7);
  check_rows(items / 40, 33);
  check_rows(items, 1500);
  rows_that_come_to_overlap(items * 50);
  return check_status();
}
