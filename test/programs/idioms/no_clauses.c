// What is mapped with no clause: rows, cast pointers, tables of pointers, and the first values of
// declared globals.
// devices: sim nvidia
#include "transfers.h"
#include <stdlib.h>

enum { N = 12 };

static double **new_rows(int is_triangle) {
  double **rows = malloc(N * sizeof *rows);
  for (int i = 0; i < N; i++)
    rows[i] = calloc(is_triangle ? i + 1 : N, sizeof **rows);
  return rows;
}

static void free_rows(double **rows) {
  for (int i = 0; i < N; i++)
    free(rows[i]);
  free(rows);
}

static void rows(int n) {
  double **a = new_rows(0), **b = new_rows(0), **lower = new_rows(1), **planes[] = {a, b},
         ***cube = planes;
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = i * n + j;
#pragma acc parallel loop collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
  CHECK(b[5][6] == a[5][6] && b[0][0] == 0);
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    double *row = lower[i];
    for (int j = 0; j <= i; j++)
      row[j] = a[2][j];
  }
  CHECK_EACH(i, N, lower[i][i], 2 * N + i);
#pragma acc parallel loop collapse(3)
  for (int p = 0; p < 2; p++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        cube[p][i][j] = p + j;
  CHECK(a[3][4] == 4 && b[N - 1][4] == 5);
  free_rows(a), free_rows(b), free_rows(lower);
}

static void rows_of_present_data(int n) {
  double flat[N * N] = {0}, *table[N], **a = table;
  FILL(i, N, table, flat + i * N);
#pragma acc data copy(flat)
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    a[i][i] = 1;
    table[i][0] += 2;
  }
  CHECK_EACH(i, N, flat[i * N + i] + flat[i * N], i == 0 ? 6 : 3);
  CHECK(table[1] == flat + N);
}

static void cast(void *to, const void *from, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    ((double *)to)[i] = ((const float *)from)[i];
}

static void cast_pointers(void) {
  double to[N];
  float from[N];
  FILL(i, N, from, i);
  forget_transfers();
  cast(to, from, N);
  CHECK_MOVED(sizeof from, sizeof to);
  CHECK_EACH(i, N, to[i], i);
}

static void only_read(void) {
  int in[N] = {1}, out[N] = {0}, *alias = in;
  forget_transfers();
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    out[i] = in[i];
  CHECK_MOVED(sizeof in + sizeof out, sizeof out);
#pragma acc serial
  alias[1] = in[0] + 1;
  CHECK_EQ(in[1], 2);
}

int scale = 3, zeros[1 << 19];
#pragma acc declare create(scale, zeros)

static void static_values(void) {
  int result;
#pragma acc serial copyout(result)
  result = scale + zeros[1000];
  CHECK_EQ(result, 3);
}

int main(void) {
  watch_transfers();
  static_values();
  rows(N);
  rows_of_present_data(N);
  cast_pointers();
  only_read();
  return check_status();
}
