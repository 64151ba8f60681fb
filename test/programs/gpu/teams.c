// Code that a whole gang or worker passes through happens once, and all their lanes see its
// results.
// env: ACCGO_SIM_SEED=0
// env: ACCGO_SIM_SEED=1 ACCGO_SIM_BLOCKS=2
// also: -O0 -g
#include "check.h"
#include <complex.h>
#undef I

enum { K = 5, J = 7, I = 150 };

static void effects_between_loops_happen_once(void) {
  int by_gang[K] = {0}, by_worker[K][J] = {{0}}, cells[K][J][I];
#pragma acc parallel loop gang num_workers(3) vector_length(32)
  for (int k = 0; k < K; k++) {
    by_gang[k] += k + 1;
#pragma acc loop worker
    for (int j = 0; j < J; j++) {
      by_worker[k][j] += by_gang[k] * j;
#pragma acc loop vector
      for (int i = 0; i < I; i++)
        cells[k][j][i] = by_worker[k][j] + i;
      by_worker[k][j] += cells[k][j][I - 1] + cells[k][j][40];
    }
    by_gang[k] += by_worker[k][J - 1] + by_worker[k][1];
  }
  CHECK_EACH(n, K * J, by_worker[n / J][n % J], 3 * (n / J + 1) * (n % J) + I + 39);
  CHECK_EACH(k, K, by_gang[k], (k + 1) * (1 + 3 * J) + 2 * (I + 39));
}

// Each round overwrites what other lanes read in the last.
static void arrays_of_a_gang(int n) {
  int out[K];
#pragma acc parallel loop gang
  for (int k = 0; k < K; k++) {
    int small[I], sized[n], varying[I + k], large[20000];
#pragma acc loop vector
    for (int i = 0; i < I; i++)
      small[i] = i + k;
    for (int round = 0; round < 3; round++) {
#pragma acc loop vector
      for (int i = 0; i < I; i++)
        sized[i] = small[I - 1 - i];
#pragma acc loop vector
      for (int i = 0; i < I; i++)
        varying[i] = large[100 * i] = sized[(i + 1) % I];
#pragma acc loop vector
      for (int i = 0; i < I; i++)
        small[i] = (varying[I - 1 - i] + large[100 * (I - 1 - i)]) / 2;
    }
    out[k] = small[50];
  }
  CHECK_EACH(k, K, out[k], 47 + k);
}

static void arrays_of_a_worker(int n) {
  int out[K][J], small[40], *section = NULL;
#pragma acc parallel loop gang
  for (int k = 0; k < K; k++) {
#pragma acc loop worker private(small, section[5:n])
    for (int j = 0; j < J; j++) {
      int varying[40 + j];
#pragma acc loop vector
      for (int i = 0; i < 40; i++)
        small[i] = i * j, section[5 + i] = i + k, varying[i] = -i;
      out[k][j] = small[39] + section[44] + varying[38];
    }
  }
  CHECK_EACH(m, K * J, out[m / J][m % J], 39 * (m % J) + m / J + 1);
}

static void one_lane_stores_a_scalar(void) {
  int where[K], nested[K];
  double complex values[K];
#pragma acc parallel loop gang
  for (int k = 0; k < K; k++) {
    int found = -1, deep = -1;
    double complex value = 1;
#pragma acc loop vector
    for (int i = 0; i < I; i++)
      if (i == 45 * k)
        found = i, value = __builtin_complex(0.5, (double)i);
#pragma acc loop worker
    for (int j = 0; j < J; j++) {
      int limit = j == k ? 35 : -1;
#pragma acc loop vector
      for (int i = 0; i < 40 + j; i++)
        if (i == limit)
          deep = 100 * j + i;
    }
    where[k] = found, nested[k] = deep, values[k] = value;
  }
  CHECK_EACH(k, K, where[k], k < 4 ? 45 * k : -1);
  CHECK_EACH(k, K, cimag(values[k]), k < 4 ? 45 * k : 0);
  CHECK_EACH(k, K, nested[k], 100 * k + 35);
}

static int take_ticket(int *counter) {
  int ticket;
#pragma acc atomic capture
  ticket = (*counter)++;
  return ticket;
}

static void jumps_around_vector_loops(void) {
  int rows[K][I] = {{0}}, tickets[K] = {0};
#pragma acc parallel loop gang
  for (int k = 0; k < K; k++) {
    if (k == 1)
      continue;
  again:
    switch (take_ticket(&tickets[k])) {
    case 0:
      rows[k][I - 1] = 100;
      goto again;
    case 1:
#pragma acc loop vector
      for (int i = 0; i < I; i++)
        rows[k][i] += i;
      if (k == 2)
        break;
      goto again;
    default:
      while (1) {
        int last = rows[k][I - 1];
        if (last > 1000)
          break;
#pragma acc loop vector
        for (int i = 0; i < I; i++)
          rows[k][i] += last;
      }
    }
  }
  CHECK_EACH(k, K, tickets[k], k == 1 ? 0 : k == 2 ? 2 : 3);
  CHECK_EACH(k, K, rows[k][3], k == 1 ? 0 : k == 2 ? 3 : 3 + 7 * (I + 99));
}

#pragma acc routine vector
static double normalize(double *row, int *calls) {
  double sum = 0;
  if (++*calls > 1)
    return -1;
#pragma acc loop vector reduction(+:sum)
  for (int i = 0; i < I; i++)
    sum += row[i];
#pragma acc loop vector
  for (int i = 0; i < I; i++)
    row[I - 1 - i] /= sum;
  return sum;
}

static void one_routine_for_every_team(void) {
  double rows[3][J][I], sums[3][J];
  int calls[3][J] = {{0}};
  for (int n = 0; n < 3 * J; n++)
    FILL(i, I, rows[n / J][n % J], i < 128 ? 2 : 0);
#pragma acc parallel loop gang
  for (int j = 0; j < J; j++)
    sums[0][j] = normalize(rows[0][j], &calls[0][j]) + normalize(rows[0][j], &calls[0][j]);
#pragma acc parallel loop gang worker
  for (int j = 0; j < J; j++)
    sums[1][j] = normalize(rows[1][j], &calls[1][j]) + normalize(rows[1][j], &calls[1][j]);
#pragma acc serial
  for (int j = 0; j < J; j++)
    sums[2][j] = normalize(rows[2][j], &calls[2][j]) + normalize(rows[2][j], &calls[2][j]);
  CHECK_EACH(n, 3 * J, sums[n / J][n % J], 255);
  CHECK_EACH(n, 3 * J, calls[n / J][n % J], 2);
  CHECK_EACH(n, 3 * J, rows[n / J][n % J][127] * 128, 1);
}

int main(void) {
  effects_between_loops_happen_once();
  arrays_of_a_gang(I);
  arrays_of_a_worker(40);
  one_lane_stores_a_scalar();
  jumps_around_vector_loops();
  one_routine_for_every_team();
  return check_status();
}
