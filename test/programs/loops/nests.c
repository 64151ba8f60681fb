// collapse, tile, cache, and loops at each level.
#include "check.h"
#include <string.h>

enum { K = 5, J = 13, I = 17 };
static int hits[K][J][I];

// Checks that each cell was visited once, and clears them.
#define CHECK_ALL_ONCE() \
  do { \
    CHECK_EACH(n, K * J * I, hits[n / (J * I)][n / I % J][n % I], 1); \
    memset(hits, 0, sizeof hits); \
  } while (0)

#define CHECK_NEST(outer, middle, inner) \
  do { \
    ACC(parallel loop outer) \
    for (int k = 0; k < K; k++) { \
      ACC(loop middle) \
      for (int j = 0; j < J; j++) { \
        ACC(loop inner) \
        for (int i = 0; i < I; i++) \
          hits[k][j][i]++; \
      } \
    } \
    CHECK_ALL_ONCE(); \
  } while (0)

#define CHECK_TIGHT_NEST(...) \
  do { \
    ACC(__VA_ARGS__) \
    for (int k = 0; k < K; k++) \
      for (int j = 0; j < J; j++) \
        for (int i = 0; i < I; i++) \
          hits[k][j][i]++; \
    CHECK_ALL_ONCE(); \
  } while (0)

static void levels(void) {
  CHECK_NEST(gang, worker, vector);
  CHECK_NEST(gang worker, seq, vector);
  CHECK_NEST(seq, gang, worker vector);
  CHECK_NEST(num_gangs(4) seq, seq, gang vector);
  CHECK_NEST(num_gangs(4), independent, independent);
  CHECK_NEST(num_gangs(4) worker, vector, seq);
  CHECK_NEST(num_gangs(4) independent, gang, vector);
  CHECK_NEST(gang, auto, auto vector);
}

static void collapse(void) {
  enum { TWO = 2 };
  CHECK_TIGHT_NEST(parallel loop collapse(1));
  CHECK_TIGHT_NEST(parallel loop collapse(TWO) gang num_gangs(7));
  CHECK_TIGHT_NEST(parallel loop collapse(TWO + 1) gang vector);
  CHECK_TIGHT_NEST(parallel loop collapse(3) gang(static : 4) num_gangs(3));
  CHECK_TIGHT_NEST(serial loop collapse(3) seq);
  CHECK_TIGHT_NEST(kernels loop collapse(3) independent);
  CHECK_TIGHT_NEST(kernels loop collapse(2));
}

static void collapse_of_mixed_forms(void) {
  long j;
  unsigned char i;
#pragma acc parallel loop collapse(3)
  for (int k = K; k > 0; k--) {
    for (j = -3; j <= 3 * J - 4; j += 3) {
      for (i = 200; i < 200 + I; i++) {
        hits[k - 1][j / 3 + 1][i - 200]++;
        if (i % 2)
          continue;
      }
    }
  }
  CHECK_ALL_ONCE();
}

static void collapse_with_no_iterations(void) {
  int count = 0, negative = -3;
#pragma acc parallel loop collapse(2) reduction(+:count)
  for (int j = 0; j < negative; j++)
    for (int i = 0; i < negative; i++)
      count++;
#pragma acc parallel loop collapse(2) reduction(+:count)
  for (int j = 0; j < 5; j++)
    for (int i = 3; i < -negative; i++)
      count++;
  CHECK_EQ(count, 0);
}

static void collapse_beyond_the_counter_type(void) {
  long count = 0;
#pragma acc parallel loop collapse(2) reduction(+:count)
  for (short j = 0; j < 1000; j++)
    for (short i = 0; i < 1000; i++)
      count++;
  CHECK_EQ(count, 1000000);
}

static void collapse_force(void) {
#pragma acc parallel loop collapse(force:3) num_gangs(11)
  for (int k = 0; k < K; k++) {
    int (*plane)[I] = hits[k];
    for (int j = 0; j < J; j++) {
      int *row = plane[j];
      for (int i = 0; i < I; i++)
        row[i]++;
      row = NULL;
    }
  }
  CHECK_ALL_ONCE();
}

static void tile(void) {
  int size = 6;
  CHECK_TIGHT_NEST(parallel loop tile(2));
  CHECK_TIGHT_NEST(parallel loop tile(4, 3) gang vector);
  CHECK_TIGHT_NEST(parallel loop tile(*, *, *));
  CHECK_TIGHT_NEST(parallel loop tile(100, 1, *) gang worker vector);
  CHECK_TIGHT_NEST(parallel loop tile(size, size) worker);
  CHECK_TIGHT_NEST(kernels loop tile(8, 2) independent);
  CHECK_TIGHT_NEST(serial loop tile(5, 5, 5));
}

static void tile_of_mixed_forms(void) {
  int count = 0;
#pragma acc parallel loop tile(3, 4) reduction(+:count)
  for (int j = 2 * J - 1; j > 0; j -= 2)
    for (unsigned i = 1; i <= I; i++) {
      for (int k = 0; k < K; k++)
        hits[k][j / 2][i - 1]++;
      count++;
    }
  CHECK_ALL_ONCE();
  CHECK_EQ(count, J * I);
}

static void triangle(void) {
  int sums[J];
#pragma acc parallel loop gang
  for (int j = 0; j < J; j++) {
    int sum = 0;
#pragma acc loop vector reduction(+:sum)
    for (int i = 0; i <= j; i++)
      sum += i;
    sums[j] = sum;
  }
  CHECK_EACH(j, J, sums[j], j * (j + 1) / 2);
}

static void cache(void) {
  int in[I + 2], out[I], grid[I][3], *p = in;
  FILL(i, I + 2, in, i);
#pragma acc parallel loop copyin(p[0:I + 2])
  for (int i = 1; i <= I; i++) {
#pragma acc cache(readonly: p[i - 1:3])
#pragma acc cache(out[i - 1], grid[i - 1:1][0:3])
    out[i - 1] = p[i - 1] + p[i] + p[i + 1];
    grid[i - 1][2] = i;
  }
  CHECK_EACH(i, I, out[i] + grid[i][2], 4 * (i + 1));
}

int main(void) {
  levels();
  collapse();
  collapse_of_mixed_forms();
  collapse_with_no_iterations();
  collapse_beyond_the_counter_type();
  collapse_force();
  tile();
  tile_of_mixed_forms();
  triangle();
  cache();
  return check_status();
}
