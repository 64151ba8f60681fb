// Tiled loops that run across the rows of an array, which a GPU reads through shared memory.
// env: ACCGO_SIM_SEED=0
// env: ACCGO_SIM_SEED=1 ACCGO_SIM_BLOCKS=2
// also: -O0 -g
#include "check.h"

enum { ROWS = 45, COLUMNS = 70, ALL = ROWS * COLUMNS };

static double in[COLUMNS][ROWS], out[ROWS][COLUMNS];

#define CHECK_OUT(expected) \
  for (int i = 0; i < ROWS; i++) \
  CHECK_EACH(j, COLUMNS, out[i][j], expected)

static int first(int j, int i) { return 100 * j + i; }

static void reads_across(void) {
#pragma acc parallel loop tile(32, 32)
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      out[i][j] = in[j][i];
  CHECK_OUT(first(j, i));
}

static void writes_across_backwards(void) {
#pragma acc kernels loop independent tile(8, 16)
  for (int j = COLUMNS - 1; j >= 0; j -= 3)
    for (int i = ROWS - 1; i >= 0; i--)
      out[i][j] = -in[j][i];
  CHECK_OUT(j % 3 ? first(j, i) : -first(j, i));
}

static void flat_with_a_reduction(int rows, int columns, int size, double *a, double *b) {
  double sum = 0;
#pragma acc parallel loop tile(size, size) copy(a[0:ALL], b[0:ALL]) reduction(+: sum)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      b[i * columns + j] += a[j * rows + i];
      a[j * rows + i] += 1;
      if (i == 0)
        continue;
      sum += a[j * rows + i] - 100 * j;
    }
  CHECK_OUT(j % 3 ? 2 * first(j, i) : 0);
  CHECK(sum == columns * (rows * (rows + 1) / 2 - 1));
}

static void through_row_pointers(double **a) {
#pragma acc parallel loop gang vector tile(*, *) num_gangs(2) copyin(a[0:COLUMNS][0:ROWS])
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      out[i][j] = a[j][i];
  CHECK_OUT(first(j, i) + 1);
}

static void planes(void) {
  static char from[3][COLUMNS][ROWS], to[3][ROWS][COLUMNS];
  for (int n = 0; n < 3 * ALL; n++)
    from[n / ALL][n % COLUMNS][n % ALL / COLUMNS] = (char)(n % 127);
#pragma acc parallel loop gang
  for (int k = 0; k < 3; k++)
#pragma acc loop vector tile(16, 16)
    for (int i = 0; i < ROWS; i++)
      for (int j = 0; j < COLUMNS; j++)
        to[k][i][j] = from[k][j][i];
  CHECK_EACH(n, 3 * ALL, to[n / ALL][n % ALL / COLUMNS][n % COLUMNS], n % 127);
}

// Only some iterations may read, since the rest of the array is not there.
static void guarded(int present) {
#pragma acc parallel loop tile(32, 32) copyin(in[0:present])
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      out[i][j] = j < present ? in[j][i] : 0;
  CHECK_OUT(j < present ? first(j, i) + 1 : 0);
}

int main(void) {
  double *rows[COLUMNS];
  for (int j = 0; j < COLUMNS; j++) {
    FILL(i, ROWS, in[j], first(j, i));
    rows[j] = in[j];
  }
  reads_across();
  writes_across_backwards();
  flat_with_a_reduction(ROWS, COLUMNS, 24, (double *)in, (double *)out);
  through_row_pointers(rows);
  planes();
  guarded(3);
}
