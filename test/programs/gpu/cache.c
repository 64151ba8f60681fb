// A cache directive changes no result, whether it is followed or not, and whatever it names.
// env: ACCGO_SIM_SEED=0
// env: ACCGO_SIM_SEED=1 ACCGO_SIM_BLOCKS=2
// also: -O0 -g
// language: c
#include "check.h"

enum { N = 1000, ROWS = 21, COLUMNS = 150, TILE = 64 };

static double in[N], out[N];
static int grid[ROWS][COLUMNS], next[ROWS][COLUMNS];

static int around(int i, int j) {
  return grid[i - 1][j] + 2 * grid[i + 1][j] - grid[i][j - 1] * grid[i][j + 1];
}

// The first and last sections reach outside the data, and the read of a[0] is outside most of them.
static void stencil(int n, const double *a, double *b) {
#pragma acc parallel loop copyin(a[0:n]) copyout(b[0:n]) async
  for (int i = 0; i < n; i++) {
#pragma acc cache(a[i - 1:3])
    b[i] = (i > 0 ? a[i - 1] : 0) + 2 * a[i] + (i < n - 1 ? 3 * a[i + 1] : 0) + a[0];
  }
#pragma acc wait
  CHECK_EACH(i, n, b[i], (i > 0 ? a[i - 1] : 0) + 2 * a[i] + (i < n - 1 ? 3 * a[i + 1] : 0) + a[0]);
}

static void backwards_with_a_reduction(const double *a) {
  double sum = 0, expected = 0;
#pragma acc parallel loop gang vector vector_length(96) copyin(a[100:N - 100]) reduction(+: sum)
  for (int i = N - 5; i >= 100; i -= 2) {
#pragma acc cache(a[i:5])
    if (i % 3 == 0)
      continue;
    for (int k = 0; k < 5; k++)
      sum += k * a[i + k];
  }
  for (int i = N - 5; i >= 100; i -= 2)
    for (int k = 0; k < 5 && i % 3 != 0; k++)
      expected += k * a[i + k];
  CHECK(sum == expected);
}

#define AROUND grid[i - 1][j] + 2 * grid[i + 1][j] - grid[i][j - 1] * grid[i][j + 1]
#define CHECK_NEXT(sign) \
  CHECK_EACH(n, (ROWS - 2) * (COLUMNS - 2), next[1 + n / (COLUMNS - 2)][1 + n % (COLUMNS - 2)], \
             sign * around(1 + n / (COLUMNS - 2), 1 + n % (COLUMNS - 2)))

static void rectangles(void) {
#pragma acc kernels
  for (int i = 1; i < ROWS - 1; i++)
    for (int j = 1; j < COLUMNS - 1; j++) {
#pragma acc cache(grid[i - 1:3][j - 1:3])
      next[i][j] = AROUND;
    }
  CHECK_NEXT(1);
#pragma acc parallel loop tile(16, 8)
  for (int i = 1; i < ROWS - 1; i++)
    for (int j = 1; j < COLUMNS - 1; j++) {
#pragma acc cache(grid[i - 1:3][j - 1:3])
      next[i][j] = 2 * (AROUND);
    }
  CHECK_NEXT(2);
#pragma acc parallel loop gang
  for (int i = 1; i < ROWS - 1; i++) {
#pragma acc cache(grid[i - 1:3][0:COLUMNS])
#pragma acc loop vector
    for (int j = 1; j < COLUMNS - 1; j++)
      next[i][j] = 3 * (AROUND);
  }
  CHECK_NEXT(3);
}

static void products(void) {
  enum { SIDE = 16 };
  static double left[ROWS][ROWS], right[ROWS][COLUMNS], product[ROWS][COLUMNS];
  for (int i = 0; i < ROWS; i++) {
    FILL(k, ROWS, left[i], grid[k][i]);
    FILL(j, COLUMNS, right[i], grid[i][j]);
  }
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
#pragma acc cache(left[i][0:ROWS], right[0:ROWS][j])
      double sum = 0;
      for (int k = 0; k < ROWS; k++)
        sum += left[i][k] * right[k][j];
      product[i][j] = sum;
    }
#pragma acc parallel loop gang collapse(2)
  for (int row = 0; row < ROWS; row += SIDE)
    for (int column = 0; column < COLUMNS; column += SIDE)
      for (int first = 0; first < ROWS; first += SIDE) {
#pragma acc cache(left[row:SIDE][first:SIDE], right[first:SIDE][column:SIDE])
#pragma acc loop vector collapse(2)
        for (int i = row; i < row + SIDE; i++)
          for (int j = column; j < column + SIDE; j++)
            for (int k = first; k < first + SIDE && k < ROWS && i < ROWS && j < COLUMNS; k++)
              product[i][j] += left[i][k] * right[k][j];
      }
  for (int i = 0; i < ROWS; i++) {
    for (int k = 0; k < ROWS * COLUMNS; k++)
      product[i][k % COLUMNS] -= 2 * left[i][k / COLUMNS] * right[k / COLUMNS][k % COLUMNS];
    CHECK_EACH(j, COLUMNS, product[i][j], 0);
  }
}

static void rows_of_workers(int columns, int rows[][columns]) {
  int sums[ROWS];
#pragma acc parallel loop gang worker num_gangs(2) num_workers(3) copyin(rows[0:ROWS])
  for (int i = 0; i < ROWS; i++) {
    int sum = 0;
#pragma acc loop vector reduction(+: sum)
    for (int j = 1; j < columns; j++) {
#pragma acc cache(rows[i][j - 1:2])
      sum += rows[i][j] - rows[i][j - 1];
    }
    sums[i] = sum;
  }
  CHECK_EACH(i, ROWS, sums[i], rows[i][columns - 1] - rows[i][0]);
}

struct body {
  char kind;
  float mass;
  double place;
};

// Each round replaces the copy that the last one read.
static void tiles_of_structs(int n, const struct body *bodies, double *pulls) {
#pragma acc parallel loop gang copyin(bodies[0:n]) copyout(pulls[0:5])
  for (int i = 0; i < 5; i++) {
    pulls[i] = 0;
    for (int first = 0; first < n; first += TILE) {
      int length = n - first < TILE ? n - first : TILE;
      double pull = 0;
#pragma acc cache(readonly: bodies[first:length])
#pragma acc loop vector reduction(+: pull)
      for (int j = first; j < first + length; j++) {
        struct body other = bodies[j];
        pull += other.kind * other.mass * (other.place - bodies[i].place);
      }
      pulls[i] += pull;
    }
  }
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < n; j++)
      pulls[i] -= bodies[j].kind * bodies[j].mass * (bodies[j].place - bodies[i].place);
  CHECK_EACH(i, 5, pulls[i], 0);
}

static void longer_than_its_room(int n, const char *text) {
  int counts[3];
#pragma acc parallel loop gang copyin(text[0:n])
  for (int k = 0; k < 3; k++) {
    int count = 0;
#pragma acc cache(text[0:n])
#pragma acc loop vector reduction(+: count)
    for (int i = 0; i < n; i++)
      count += text[i] == k;
    counts[k] = count;
  }
  CHECK_EACH(k, 3, counts[k], n / 3);
}

static void written_under_another_name(int *a, int *same) {
  int last[ROWS];
#pragma acc parallel loop gang copy(a[0:ROWS * COLUMNS])
  for (int i = 0; i < ROWS; i++) {
#pragma acc cache(a[i * COLUMNS:COLUMNS])
    {
      // This promise ends with its block.
#pragma acc cache(readonly: a[i * COLUMNS:COLUMNS])
    }
    for (int round = 0; round < 2; round++) {
#pragma acc loop vector
      for (int j = i * COLUMNS; j < (i + 1) * COLUMNS; j++)
        same[j] = a[j] + 1;
    }
    last[i] = a[i * COLUMNS];
  }
  CHECK_EACH(i, ROWS, last[i], grid[i][0] + 2);
}

#pragma acc routine seq
static double pair(const double *a, int i) {
#pragma acc cache(a[i:2])
  return a[i] + a[i + 1];
}

static void ignored(const double *absent) {
  int calls = 0;
#pragma acc parallel loop default(none) copyin(in) copy(out, calls)
  for (int i = 0; i < N - 1; i++) {
#pragma acc cache(absent[i:2])
#pragma acc cache(in[calls++:2])
#pragma acc cache(in[i])
#pragma acc cache(in[i * i:2])
    out[i] = pair(in, i) + in[i] + calls;
  }
  CHECK_EACH(i, N - 1, out[i], 2 * in[i] + in[i + 1]);
}

int main(void) {
  static struct body bodies[300];
  static char text[9000];
  static int flat[ROWS * COLUMNS];
  FILL(i, N, in, i * i % 101 + 1);
  FILL(i, 300, bodies, ((struct body){(char)(i % 3), (float)(i % 7), i}));
  FILL(i, 9000, text, (char)(i % 3));
  for (int i = 0; i < ROWS; i++)
    FILL(j, COLUMNS, grid[i], (i * 31 + j * j) % 97);
  stencil(N, in, out);
  stencil(1, in, out);
  backwards_with_a_reduction(in);
  rectangles();
  products();
  rows_of_workers(COLUMNS, grid);
  tiles_of_structs(300, bodies, out);
  longer_than_its_room(9000, text);
  FILL(i, ROWS * COLUMNS, flat, grid[i / COLUMNS][i % COLUMNS]);
  written_under_another_name(flat, flat);
  ignored(out);
  return check_status();
}
